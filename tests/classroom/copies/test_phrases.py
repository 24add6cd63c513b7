import pytest

from pengrade.classroom.copies.phrases import read_code, read_prose

SOURCE = '''
def spread(rows, axis):
    """Supplied."""
    middle = rows.mean(axis=axis)
    count = len(rows)
    if count == 0:
        return 0.0, "empty"
    return sum((row - middle) ** 2 for row in rows) / count, "fine"
'''
DISGUISES = {
    "renamed": SOURCE.replace("middle", "axis_").replace("row", "x").replace("count", "len_"),
    "parameters": SOURCE.replace("axis)", "along)"),
    "comments": SOURCE.replace("\n", "  # it's (mine\n\n").replace("Supplied", "Mine"),
    "layout": SOURCE.replace('0.0, "empty"', "(\n0.,\n'empty',\n)").replace(":\n        ", ": "),
    "annotated": SOURCE.replace("count = ", "count: int = ").replace(
        "axis):", "axis: int) -> tuple:"
    ),
    "reordered": "\n".join(SOURCE.split("\n")[n] for n in (1, 4, 3, 5, 6, 7)),
    "padded": SOURCE.replace("    if", "    a = [1, 2]; b = a * 3\n    print(b)\n    if")
    + "def unused(x):\n    while x:\n        x -= 1\n",
    "busy": SOURCE.replace("    if", "    n = 0\n    for _ in rows:\n        n += 1\n    if"),
    "never run": SOURCE.replace("    if", "    if False:\n        return rows.pop()\n    if"),
    "no colon": SOURCE.replace("axis):", "axis)"),
    "windows": SOURCE.replace("\n", "\r\n").replace("    ", "\t"),
}


def phrases(code):
    return read_code(code, wanted={"spread"}).phrases()


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_changes_no_phrase(name):
    assert DISGUISES[name] != SOURCE
    assert phrases(DISGUISES[name]) == phrases(SOURCE)


def test_other_code_has_other_phrases():
    assert phrases(SOURCE.replace("** 2", "** 3")) != phrases(SOURCE)


def test_a_temporary_variable_hides_nothing():
    direct = "def spread(a):\n    return max(a) - min(a) * 2"
    stepwise = "def spread(a):\n    top = max(a)\n    low = min(a)\n    return top - low * 2"
    assert phrases(direct) <= phrases(stepwise)


@pytest.mark.parametrize("text", ["", '"""', "((((\n'", "\\", "x =", "def", ": = (", "\0\ud800"])
def test_anything_can_be_read(text):
    for reading in (read_code(text, wanted={"x"}), read_prose(text)):
        assert all(0 <= a < b <= len(text) for a, b in reading.spans(reading.phrases()))


def test_prose_is_marked_only_where_three_words_run_alike():
    one = read_prose("Off by 300 g, the error grows with every fold")
    other = read_prose("At 20 g, the bias shrinks with every fold")
    marked = [one.text[start:end] for start, end in one.spans(other.phrases())]
    assert marked == ["with", "every", "fold"]


def test_a_string_that_is_never_closed_is_one_token_and_spoils_only_its_line():
    reading = read_code('label = "' + '\\"' * 1000 + "\nreturn len(rows)")
    assert len(reading.tokens) < 20
    assert read_code("return len(rows)").phrases() <= reading.phrases()
