"""A lab whose questions change one table in turn, draw random numbers and pass a file along."""

import pytest

from tests.helpers.drafts import Draft, code, lost
from tests.helpers.lab import doctest, question, solution
from tests.helpers.masters import cell, config, write_master

pytestmark = pytest.mark.slow

FILES = {"birds.csv": "Kind,Mass\na,2000\na,3000\na,4000\nb,5000\nb,6000\nb,\n"}


def asks(name, source, test, output):
    marked = f"# BEGIN SOLUTION\n{source}\n# END SOLUTION"
    return question(name, "Do it.", solution(marked), tests=[doctest(test, output)])


MASTER = "".join(
    [
        config("name: pipeline\nfiles: [birds.csv]\nexport_cell: {pdf: false}\ngenerate: true"),
        cell("code", "from math import *\n\nimport numpy as np\nimport pandas as pd"),
        cell("code", "def tidy(table):\n    table.columns = table.columns.str.lower()"),
        cell("code", "df = pd.read_csv('birds.csv')"),
        cell("code", "tidy(df)"),
        asks("rows", "df = df.dropna()", "len(df)", "5"),
        asks("column", "df['kg'] = df['mass'] / 1000", "float(df['kg'].sum())", "20.0"),
        asks("drop", "df.drop(columns='mass', inplace=True)", "list(df)", "['kind', 'kg']"),
        asks("means", "means = df.groupby('kind')['kg'].mean()", "float(means['a'])", "3.0"),
        cell("code", "np.random.seed(1)"),
        cell("code", "example = np.random.randint(100)"),
        asks("draw", "drawn = np.random.randint(100)", "int(drawn)", "12"),
        asks("scale", "class Scale(float):\n    of = float.__mul__", "Scale(2).of(3)", "6.0"),
        cell("code", "twice = Scale(2)"),
        asks("use", "big = floor(twice.of(means.max()))", "big", "11"),
        question("save", "Save it.", solution("means.to_csv('out.csv') # SOLUTION")),
        cell("code", "saved = pd.read_csv('out.csv')"),
        asks("count", "count = len(saved)", "count", "2"),
    ]
)


def in_one_cell(draft):
    sources = (cell.source for cell in draft.cells if cell.kind == "code")
    return draft.keep(lambda _: False).at_end(code("\n".join(sources)))


def by_alias(column):
    return lambda d: (
        d.append("rows", "work = df")
        .write("column", column)
        .write("drop", "work.drop(columns='mass', inplace=True)")
        .write("means", "means = work.groupby('kind')['kg'].mean()")
    )


IN_TURN = ["rows", "column", "drop"]

# Each is an edit to the solved lab, and the questions that should lose their point.
EDITS = {
    "wrong rows": (lambda d: d.write("rows", "df = df.head(2)"), ["rows"]),
    "rows deleted": (lambda d: d.delete("rows"), ["rows"]),
    "in place for a copy": (
        lambda d: d.write("rows", "df.dropna(inplace=True)").write("column", "df['kg'] = 0"),
        ["column"],
    ),
    "a copy for in place": (
        lambda d: d.write("rows", "df = 3").write("column", "df = df.assign(kg=df.mass / 1000)"),
        ["rows"],
    ),
    "the table destroyed": (lambda d: d.write("column", "df = df['mass'] / 1000"), ["column"]),
    "the wrong column": (lambda d: d.write("drop", "del df['kind']"), ["drop"]),
    "run twice": (lambda d: d.below("drop", code(d.source("drop"))), []),
    "a scratch filter": (lambda d: d.below_check("column", code("df = df[df.kind == 'b']")), []),
    "a scratch change in place": (
        lambda d: d.below_check("drop", code("df.set_index('kg', inplace=True)")),
        [],
    ),
    "a scratch draw": (lambda d: d.above("draw", code("np.random.rand(4)")), []),
    "through an alias": (by_alias("work['kg'] = work['mass'] / 1000"), []),
    "a mistake through an alias": (by_alias("work['kg'] = work['mass'] / 10"), ["column"]),
    "three steps in the middle one's cell": (
        lambda d: (
            d.write("column", "\n".join(map(d.source, IN_TURN))).delete("rows").delete("drop")
        ),
        [],
    ),
    "a wrong step pasted again": (
        lambda d: d.write("rows", "df = df.head(2)").prepend("means", "df = df.head(2)"),
        ["rows"],
    ),
    "a wrong step in a fresh start": (
        lambda d: d.write("column", "df['kg'] = df['mass']").prepend(
            "means", "df = pd.read_csv('birds.csv')\ntidy(df)\ndf['kg'] = df['mass']"
        ),
        ["column"],
    ),
    "a wrong step saved to a file and read back": (
        lambda d: d.write("column", "df['kg'] = df['mass']\ndf.to_csv('mine.csv')").write(
            "means", "means = pd.read_csv('mine.csv').groupby('kind')['kg'].mean()"
        ),
        ["column"],
    ),
    "a wrong class": (lambda d: d.write("scale", "class Scale: pass"), ["scale"]),
    "a wrong file": (lambda d: d.write("save", "df.to_csv('out.csv')"), []),
    "no file": (lambda d: d.unanswer("save"), []),
    "only code": (lambda d: d.keep(lambda c: c.kind == "code" and "grader" not in c.source), []),
    "all in one cell": (in_one_cell, []),
    "all in one cell, with a mistake": (
        lambda d: in_one_cell(d.write("scale", "class Scale: pass")),
        ["scale"],
    ),
}


@pytest.fixture(scope="module")
def solved(released, tmp_path_factory):
    master = write_master(tmp_path_factory.mktemp("pipeline"), MASTER, "pipeline", FILES)
    return Draft.solved(released(master))


def test_the_solution_needs_no_repair(solved, mark):
    result = mark(solved)
    assert lost(result) == {}
    assert not any(question.repairs for question in result.full.questions)


@pytest.mark.parametrize("ids", ["with ids", "without ids"])
@pytest.mark.parametrize("edit", EDITS)
def test_marks(solved, mark, edit, ids):
    change, expected = EDITS[edit]
    draft = change(solved)
    assert list(lost(mark(draft if ids == "with ids" else draft.without_ids()))) == expected


@pytest.mark.parametrize("moved", IN_TURN)
@pytest.mark.parametrize("beside", [*IN_TURN, "means", "count"])
@pytest.mark.parametrize("side", [0, 1, 2], ids=["above", "below", "below its check"])
def test_a_change_in_place_that_was_moved_and_lost_its_id(solved, mark, moved, beside, side):
    draft = solved.move(moved, solved.delete(moved).index(beside) + side if moved != beside else 0)
    assert lost(mark(draft.without_ids())) == {}


def test_changes_in_place_that_swapped_places_and_lost_their_ids(solved, mark):
    draft = solved.write("column", solved.source("drop")).write("drop", solved.source("column"))
    assert lost(mark(draft.without_ids())) == {}
