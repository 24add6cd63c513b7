import pytest

from pengrade.errors import PengradeError
from pengrade.release.audit.catalogue import MAX_BYTES, Catalogue, Wrong, read_catalogue

WRONG = '[[wrong]]\nquestion = "q1_sum"\nname = "é"\ncode = """\nx = 1\ny = 2\n"""\n'


def read(folder, content):
    data = content if isinstance(content, bytes) else content.encode()
    (folder / "answers.toml").write_bytes(data)
    return read_catalogue(folder / "hw.ipynb", ["q1_sum", "q2_mean"])


def test_a_master_needs_no_catalogue(tmp_path):
    assert read_catalogue(tmp_path / "hw.ipynb", ["q1"]) == Catalogue()


@pytest.mark.parametrize(
    "content",
    [
        WRONG,
        WRONG.replace("\n", "\r\n").encode("utf-8-sig"),
        WRONG.replace("x = 1\ny", "    x = 1\n    y"),
    ],
)
def test_it_reads_as_editors_save_it(tmp_path, content):
    assert read(tmp_path, content) == Catalogue(wrong=(Wrong("q1_sum", "é", "x = 1\ny = 2\n"),))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WRONG.replace("q1_sum", "q1"), "Did you mean q1_sum"),
        (WRONG.replace("q1_sum", "zebra"), "There are: q1_sum, q2_mean"),
        (WRONG + 'hnit = "a"', "unknown field `hnit`"),
        (WRONG.replace("wrong", "right") + 'hint = "a"', "unknown field `hint`"),
        (WRONG.replace("code", "hint"), "missing required field `code`"),
        (WRONG.replace("x = 1\ny = 2", ""), "code is empty"),
        (WRONG * 2, "number 2: q1_sum already has one"),
        (WRONG.replace("[[wrong]]", "[wrong]"), "double brackets"),
        (WRONG.replace("wrong", "Wrong"), "`Wrong` is none of"),
        ('[[equivalent]]\nquestion = "q1_sum"\nmutant = "m"\nreason = " "', "needs a reason"),
        (WRONG + "hint = oops", "not valid TOML.*line 8"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (WRONG.encode("utf-16"), "Save it as UTF-8"),
        (b"#" * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_slip_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(PengradeError, match=cause):
        read(tmp_path, content)


def test_every_slip_is_reported_at_once(tmp_path):
    with pytest.raises(PengradeError, match=r"(?s)number 1.*'q8'.*number 2.*'q9'"):
        read(tmp_path, WRONG.replace("q1_sum", "q8") + WRONG.replace("q1_sum", "q9"))
