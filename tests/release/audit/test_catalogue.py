import pytest

from pengrade.errors import PengradeError
from pengrade.release.audit.catalogue import MAX_BYTES, Catalogue, Wrong, read_catalogue
from pengrade.system.files import write_files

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


BARE = WRONG.replace('question = "q1_sum"\n', "")


def read_files(folder, files):
    write_files(folder, {name: text.encode() for name, text in files.items()})
    return read_catalogue(folder / "hw.ipynb", ["q1_sum", "q2_mean", "q10_plot"])


@pytest.mark.parametrize("text", [BARE, WRONG])
def test_a_file_named_for_a_question_reads_as_the_single_file_does(tmp_path, text):
    assert read_files(tmp_path / "split", {"answers/q1_sum.toml": text}) == read(tmp_path, WRONG)


def test_the_single_file_comes_first_and_the_rest_in_the_masters_order(tmp_path):
    files = {f"answers/{name}.toml": BARE for name in ("q10_plot", "q2_mean", "q1_sum")}
    files["answers.toml"] = WRONG.replace("q1_sum", "q2_mean").replace("é", "first")
    found = [(entry.question, entry.name) for entry in read_files(tmp_path, files).wrong]
    assert found == [("q2_mean", "first"), ("q1_sum", "é"), ("q2_mean", "é"), ("q10_plot", "é")]


def test_other_files_in_the_folder_are_passed_over(tmp_path):
    litter = ["notes.md", "._q1_sum.toml", ".ipynb_checkpoints/q1_sum-checkpoint.toml"]
    assert read_files(tmp_path, {f"answers/{name}": "?" for name in litter}) == Catalogue()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q2.toml", BARE, "Did you mean q2_mean"),
        ("q2_mean.toml", WRONG, "It is for q1_sum"),
        ("q1_sum.toml", BARE, "already has one"),
        ("q2_mean.toml", BARE + 'hnit = "a"', "unknown field"),
        ("q2_mean.toml", "wrong = [1]", "double brackets"),
        ("q2_mean.toml", "oops", "not valid TOML"),
        ("q2_mean.toml", "#" * (MAX_BYTES - 1), "over the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_an_error_names_the_questions_file(tmp_path, name, text, cause):
    with pytest.raises(PengradeError, match=f"answers/{name}.*{cause}"):
        read_files(tmp_path, {"answers.toml": WRONG, f"answers/{name}": text})
