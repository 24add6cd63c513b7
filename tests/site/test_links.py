import stat
from contextlib import closing

import pytest

from pengrade.classroom.site import links
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.links_file import write_links
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.errors import PengradeError
from tests.helpers.batches import read_rows
from tests.helpers.site import STAFF
from tests.helpers.terms import Term, roster_text

HEADER = "ID,Name,Email\n"


def tokens(term, *revoke, name="links.csv", **options):
    write_links(read_course(term.folder), term.folder / name, revoke, **options)
    return {row["id"]: row["token"] for row in read_rows(term.folder / name)}


def works(term, token):
    with closing(open_store(term.folder)) as store:
        return links.holder(store, token, accounts(read_course(term.folder))) is not None


@pytest.fixture
def term(tmp_path):
    open_store(tmp_path).close()
    return Term(tmp_path, STAFF)


def test_the_file_has_everyone_as_text_and_is_private(tmp_path):
    term = Term(tmp_path, '[site]\nurl = "https://ml.example.invalid/knn/"')
    term.write(f"{HEADER}s1,=1+1,\ns2,Étudiant 002,\n", "roster.csv")
    tokens(term)
    rows = read_rows(tmp_path / "links.csv")
    assert [tuple(row.values())[:3] for row in rows] == [
        ("instructor", "Instructor", "instructor"),
        ("s1", "'=1+1", "student"),
        ("s2", "Étudiant 002", "student"),
    ]
    assert list(rows[0]) == ["id", "name", "role", "token", "link"]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "site").iterdir())
    for row in rows:
        assert row["link"] == f"https://ml.example.invalid/knn/sign-in/{row['token']}"
        assert row["token"].isalnum() and row["token"].encode() not in stored
    assert stat.S_IMODE((tmp_path / "links.csv").stat().st_mode) == 0o600


def test_a_rerun_locks_nobody_out(term):
    first, path = tokens(term), term.folder / "links.csv"
    path.write_text(path.read_text().replace(",", "\t"), encoding="utf-16")
    term.write(roster_text(range(1, 5)), "roster.csv")
    second = tokens(term)
    assert second == first | {"s4": second["s4"]}
    third = tokens(term, name="more.csv")
    assert all(works(term, token) for token in (*second.values(), *third.values()))


def test_revoking_ends_links_and_sessions_and_makes_a_new_link(site):
    first, browser = tokens(site), site.app.test_client()
    browser.get(f"/sign-in/{first['s1']}")
    assert browser.get("/").status_code == 200
    second = tokens(site, "s1", "ta1")
    assert {who for who in first if not works(site, first[who])} == {"s1", "ta1"}
    assert browser.get("/").status_code == 401
    with pytest.raises(PengradeError, match="Nobody has the id s9"):
        tokens(site, "s2", "s9")
    assert all(works(site, token) for token in second.values())
    third = tokens(site, revoke_all=True)
    assert not any(works(site, token) for token in second.values())
    assert all(works(site, token) for token in third.values())


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [
        ("s1,Student A,a@x.invalid", "s1,Student Renamed,A@x.invalid", True),
        ("s1,Student A,", "s1,Student A,a@x.invalid", True),
        ("s1,Student A,a@x.invalid", "s1,Student B,b@x.invalid", False),
        ("s1,Student A,a@x.invalid", "s1,Student A,namesake@x.invalid", False),
        ("s1,Student 001,", "s1,Student 002,", False),
        ("s1,Student A,a@x.invalid", "s2,Student A,a@x.invalid", False),
    ],
)
def test_a_link_stays_with_its_person(term, before, after, is_kept):
    term.write(HEADER + before, "roster.csv")
    token = tokens(term)["s1"]
    term.write(HEADER + after, "roster.csv")
    assert works(term, token) == is_kept
    assert (token in tokens(term).values()) == is_kept


def test_a_new_role_needs_a_new_link(term):
    token = tokens(term)["ta1"]
    term.edit('role = "ta"', 'role = "instructor"')
    assert not works(term, token) and works(term, tokens(term)["ta1"])


def test_an_id_with_work_is_not_handed_to_another(site):
    assert site.send("s1").status_code < 300
    site.write(f"{HEADER}s1,Student B,b@x.invalid\n", "roster.csv")
    with pytest.raises(PengradeError, match="was Student 001"):
        tokens(site)
    assert works(site, tokens(site, "s1")["s1"])


@pytest.mark.parametrize("name", ["roster.csv", "course.toml", "site/site.sqlite", "alias.csv"])
def test_no_other_file_is_overwritten(term, name):
    term.write("ID,Name,Token,Link\ns1,Student 001,,\n", "roster.csv")
    (term.folder / "alias.csv").symlink_to("roster.csv")
    before = (term.folder / name).read_bytes()
    with pytest.raises(PengradeError, match="left alone"):
        tokens(term, name=name)
    assert (term.folder / name).read_bytes() == before


def test_what_is_missing_or_wrong_is_named(tmp_path):
    with pytest.raises(PengradeError, match="Run this in a course folder"):
        read_course(tmp_path)
    term = Term(tmp_path)
    with pytest.raises(PengradeError, match="is in a release"):
        tokens(term, name="dist/hw1/student/links.csv")
    term.edit('roster = "roster.csv"', "")
    with pytest.raises(PengradeError, match="names no roster"):
        tokens(term)
    for url in ("ml.example.invalid", "https://", "https://a.invalid/?b", "https://a.invalid/../b"):
        term.write(f'[site]\nurl = "{url}"')
        with pytest.raises(PengradeError, match="whole address"):
            tokens(term)
