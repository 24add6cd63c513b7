import json
import re
import zipfile
from itertools import combinations

import pytest
from typer.testing import CliRunner

from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.copies.pairs import FEW_STUDENTS, LIKE_HABITS
from pengrade.cli import app
from pengrade.errors import PengradeError
from pengrade.records import StockRelease
from tests.helpers.classes import ROOT
from tests.helpers.copied_class import (
    HANDOUT,
    HOMEWORK,
    HONEST,
    flagged,
    hand_in_all,
    honest,
    names_in,
    similar,
)
from tests.helpers.gradebooks import RELEASE
from tests.helpers.written_classes import (
    disguised,
    notebook_of,
    padded,
    read_class,
    renamed,
    solution_cells,
)

pytestmark = pytest.mark.slow

MASTER = (ROOT / "solutions" / HOMEWORK / f"{HOMEWORK}.ipynb").read_text()


def code_of(cells):
    return {key: text for key, text in cells.items() if key.endswith("-answer")}


def older(handout):
    """Every cell was worded otherwise, the answers had scaffolding, and more cells lay between."""
    saved, cells = json.loads(handout), []
    for number, cell in enumerate(saved["cells"]):
        source, is_answer = "".join(cell["source"]), cell["id"].endswith(("-answer", "-response"))
        code = f"old{number} = np.hypot(*divmod({number}, 7)).round({number}) + np.e ** {number}"
        prose = " ".join(f"w{number}x{word}" for word in range(30))
        if is_answer:
            source = source.replace("    ...", f"    {code}\n    ...\n    return old{number}")
        else:
            source += "\n" + (code if cell["cell_type"] == "code" else prose)
        extra = {
            **cell,
            "id": f"gone{number}",
            "source": code if cell["cell_type"] == "code" else prose,
        }
        cells += [{**cell, "source": source}, *[extra] * is_answer]
    return json.dumps({**saved, "cells": cells})


OLD_HANDOUT = older(HANDOUT)
COPY = disguised(code_of(HONEST[1]), renamed, padded)


@pytest.fixture
def release(released):
    return released(HOMEWORK)


@pytest.fixture(params=["release", "stock zip"])
def either(request, release):
    stock = StockRelease(release.name, tuple(release.autograded))
    return release if request.param == "release" else stock


def with_cells(notebook, *sources):
    saved = json.loads(notebook)
    saved["cells"] += [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps(saved)


@pytest.mark.parametrize("size", [2, 11])
def test_only_the_copy_is_flagged_in_a_small_class(tmp_path, either, size):
    hand_in_all(tmp_path, either, honest(size + 1))
    assert flagged(tmp_path) == set()
    (tmp_path / "class" / f"s{size:03}.ipynb").unlink()
    hand_in_all(tmp_path, either, {"copy": {**HONEST[1], **COPY}})
    assert flagged(tmp_path) == {("copy", "s001")}


@pytest.mark.parametrize(("others", "ring"), [(7, 5), (24, 12)])
def test_a_ring_cannot_make_its_answers_common(tmp_path, either, others, ring):
    copies = {f"ring{n}": {**HONEST[-1 - n], **COPY} for n in range(ring)}
    hand_in_all(tmp_path, either, honest(others) | copies)
    rows = [row for row in similar(tmp_path) if row["flagged"] == "true"]
    assert {name for row in rows for name in names_in(row)} == {"s001", *copies}
    assert {row["group"] for row in rows} == {"1"}


def test_an_older_handout_is_nobodys_work(tmp_path, either):
    old = {f"old{n}": notebook_of(OLD_HANDOUT, HONEST[20 + n]) for n in range(2)}
    hand_in_all(tmp_path, either, honest(8) | old | dict.fromkeys(["blank", "void"], OLD_HANDOUT))
    rows = similar(tmp_path)
    assert all(row["flagged"] == "false" for row in rows)
    assert ("blank", "void") not in map(names_in, rows)
    assert not any("wording" in row["reasons"] for row in rows if names_in(row) == ("old0", "old1"))


def test_code_is_compared_wherever_it_is_and_whether_or_not_it_parses(tmp_path, release):
    code = "\n".join(COPY.values())
    hidden = re.sub(r"(?m)^def ", "def my_", code)
    calls = {
        key: re.sub(r"(?s)def (\w+)\(.*", r"def \1(*given):\n    return my_\1(*given)", text)
        for key, text in COPY.items()
    }
    broken = {key: "%%time\n" + text.replace("):\n", ")\n", 1) for key, text in COPY.items()}
    works = {"broken": broken, "cells": with_cells(notebook_of(HANDOUT, calls), hidden)}
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "script.py").write_text(code)
    with zipfile.ZipFile(tmp_path / "class" / "module.zip", "w") as archive:
        archive.writestr("hw.ipynb", with_cells(HANDOUT, "from mine import *"))
        archive.writestr("mine.py", code)
    hand_in_all(tmp_path, release, honest(10) | works)
    ring = ["broken", "cells", "module.zip", "s001", "script.py"]
    assert flagged(tmp_path) == set(combinations(ring, 2))


def test_a_shared_wrong_answer_is_named_and_counts_for_more(tmp_path, release):
    key = "q11-original-units-answer"
    answer = "def original_units(centers, X):\n    return centers * np.ptp(X, axis=1) - {}"
    works = {f"s{n}": {key: answer.format(99)} for n in (1, 2)}
    works |= {
        f"s{n}": {key: "def original_units(c, X):\n    return abs(c) @ np.cov(X.T, ddof=0)"}
        for n in (3, 4)
    }
    hand_in_all(tmp_path, release, honest(16) | works)
    rows = {names_in(row): row for row in similar(tmp_path)}
    wrong, right = rows["s1", "s2"], rows["s3", "s4"]
    assert wrong["reasons"] == "The same wrong answer to Question 11, which nobody else gave."
    assert float(wrong["score"]) > float(right["score"])


def test_short_answers_that_everyone_writes_alike_flag_nobody(tmp_path, release):
    short = {
        k: text for k, text in solution_cells(release).items() if k[:3] in ("q5-", "q11", "q15")
    }
    outcome = hand_in_all(tmp_path, release, {f"s{n}": short for n in range(3)})
    assert flagged(tmp_path) == set()
    assert not any(row.from_master for row in outcome.standings)


def test_teammates_and_a_students_own_attempts_are_no_pair(tmp_path, release):
    (tmp_path / "roster.csv").write_text(
        "Login,Group\nlogin1,Red\nlogin2,Red\nlogin3,Blue\nlogin4,Blue\n"
    )
    works = {"Red": HONEST[1], "login3": HONEST[2], "login4": HONEST[2]}
    hand_in_all(tmp_path, release, honest(5, 10) | works, roster=tmp_path / "roster.csv")
    hand_in_all(tmp_path, release, {"Red": {**HONEST[1], **COPY}})
    assert flagged(tmp_path) == set()


def test_earlier_classes_are_compared_with_this_one_alone(tmp_path, release):
    old, older, new = (tmp_path / name for name in ("old", "older", "new"))
    hand_in_all(old, release, honest(3) | {"twin": HONEST[2]})
    hand_in_all(older, release, {"s005": notebook_of(OLD_HANDOUT, HONEST[5])})
    hand_in_all(new, release, honest(4, 10) | {"=copy": COPY, "heir": HONEST[5]})
    assert flagged(new, "--against", old, "--against", older) == {
        ("'=copy", f"{old}/s001"),
        (f"{older}/s005", "heir"),
    }
    assert flagged(new) == set()
    hand_in_all(tmp_path / "other", RELEASE, {"s": HANDOUT})
    for folder, words in {
        "new": "is this class",
        "other": "shares no",
        "none": "no gradebook",
    }.items():
        with pytest.raises(PengradeError, match=words):
            similar(new, "--against", tmp_path / folder)


@pytest.mark.parametrize("others", [0, 4, 30])
def test_grade_lists_the_master_and_its_solution_in_disguise(tmp_path, release, others):
    disguise = disguised(solution_cells(release), renamed, padded)
    works = {"master": MASTER, **{f"disguise{n}": disguise for n in range(1 + others // 3)}}
    outcome = hand_in_all(tmp_path, release, honest(others) | works)
    listed = {row.label[:-6]: row.from_master for row in outcome.standings if row.from_master}
    assert listed.keys() == works.keys()
    assert "markers" in listed["master"] and "hidden tests" in listed["master"]
    assert re.search("from the solution.*\n  disguise0.ipynb: ", summary_text(outcome))
    assert {(name, "solution") for name in works} <= flagged(tmp_path)
    assert {row.autograded for row in outcome.standings if row.from_master} == {80}
    for page in (tmp_path / "feedback").glob("*.html"):
        assert not re.search("master's|the solution", page.read_text())


def test_hidden_tests_tell_without_markers_and_public_ones_do_not(tmp_path, either):
    cases = [case for question in either.autograded[:3] for case in question.cases]
    own = notebook_of(HANDOUT, HONEST[0])
    works = {
        name: with_cells(own, "# SOLUTION", *(c.source for c in cases if c.hidden == hidden))
        for name, hidden in {"hidden": True, "public": False}.items()
    }
    outcome = hand_in_all(tmp_path, either, works)
    assert [row.from_master for row in outcome.standings] == ["It holds hidden tests.", ""]
    assert ("hidden", "solution") in flagged(tmp_path)


def test_a_class_with_nothing_to_compare(tmp_path, release):
    hand_in_all(tmp_path, release, {"broken": "{"})
    assert similar(tmp_path) == []
    hand_in_all(tmp_path, release, {"blank": HANDOUT})
    assert similar(tmp_path) == []


def test_copies_do_not_raise_the_score_that_is_flagged(tmp_path, release):
    def bar():
        said = CliRunner().invoke(app, ["similar", str(tmp_path)]).output
        return float(re.search(r"flagged from a score of (\d+\.\d)", said)[1])

    hand_in_all(tmp_path, release, honest(10))
    before = bar()
    # With a third of the code their own, these are no family of their source's.
    own = [dict(list(code_of(HONEST[30 + n]).items())[::3]) for n in range(8)]
    hand_in_all(tmp_path, release, {f"copy{n}": HONEST[n] | own[n] for n in range(8)})
    assert bar() <= before
    assert flagged(tmp_path) == {(f"copy{n}", f"s{n:03}") for n in range(8)}


@pytest.mark.parametrize("others", [0, 6])
def test_a_small_class_needs_more_and_says_so(tmp_path, release, others):
    alike = {each.name: each.cells for each in read_class(HOMEWORK) if each.name in ("027", "079")}
    hand_in_all(tmp_path, release, alike | honest(others))
    first = similar(tmp_path)[0]
    assert names_in(first) == ("027", "079") and first["flagged"] == "false"
    assert first["reasons"].endswith(FEW_STUDENTS)
    assert (" gave." in first["reasons"]) == bool(others)


def test_a_few_copied_answers_outrank_two_students_of_like_habits(tmp_path, release):
    written = {each.name: each.cells for each in read_class(HOMEWORK)}
    works = {name: written[name] for name in ("027", "079", "054", "c051g")}
    hand_in_all(tmp_path, release, honest(25) | works)
    rows = similar(tmp_path)
    reasons = {names_in(row): row["reasons"] for row in rows}
    assert names_in(rows[0]) == ("054", "c051g")
    assert LIKE_HABITS in reasons["027", "079"] and LIKE_HABITS not in reasons["054", "c051g"]


def test_copied_prose_alone_is_flagged_and_scraps_are_not_named(tmp_path, release):
    prose = sorted(HONEST[1].keys() - code_of(HONEST[1]).keys(), key=lambda k: -len(HONEST[1][k]))
    works = {"copy": HONEST[20] | {key: HONEST[1][key] for key in prose[:2]}}
    works |= {f"scrap{n}": dict.fromkeys(prose, "no idea") for n in range(2)}
    hand_in_all(tmp_path, release, honest(14) | works)
    assert flagged(tmp_path) == {("copy", "s001")}
    assert ("scrap0", "scrap1") not in map(names_in, similar(tmp_path))


def test_others_are_students_and_their_padding_does_not_hide_them(tmp_path, release):
    key = "q11-original-units-answer"
    answer = "def original_units(c, X):\n{}    return abs(c) @ np.cov(X.T, ddof=0)"
    padding = "    if X is None or c.ndim > 7:\n        raise ValueError(repr(X)[:9] + str(c))\n"
    works = {name: {key: answer.format(padding * (name == "c"))} for name in "abc"}
    longest = dict([max(code_of(solution_cells(release)).items(), key=lambda each: len(each[1]))])
    hand_in_all(tmp_path, release, works | {"x": longest, "y": longest})
    reasons = {names_in(row): row["reasons"] for row in similar(tmp_path)}
    assert "which 1 other gave" in reasons["a", "b"]
    assert "which nobody else gave" in reasons["x", "y"]


def test_a_leaked_solution_with_an_answer_changed_does_not_hide_itself(tmp_path, release):
    code = code_of(solution_cells(release))
    longest = sorted(code, key=lambda key: -len(code[key]))[:5]
    works = {f"leak{n}": code | {key: ""} for n, key in enumerate(longest)}
    outcome = hand_in_all(tmp_path, release, honest(2) | works)
    assert {row.label[:-6] for row in outcome.standings if row.from_master} == works.keys()
