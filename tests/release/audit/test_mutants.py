import ast

import pytest

from pengrade.records import Cell, MasterCell, ProvedRelease
from pengrade.release.audit.mutants import mutants_of, mutate


def sources(solution, handout="..."):
    return [change.source for change in mutate(solution, handout)]


def release_of(*solutions):
    cells = (MasterCell(Cell("code", "..."), "answer", "q1", code) for code in solutions)
    return ProvedRelease("hw", (), cells=tuple(cells))


@pytest.mark.parametrize(
    ("solution", "mutant"),
    [
        ("y = a + b", "y = a - b"),
        ("y = a - b", "y = b - a"),
        ("y = a ** 2 / n", "y = a * 2 / n"),
        ("y = c / a ** 2", "y = c / (a * 2)"),
        ("y += a", "y -= a"),
        ("y += a", "y = a"),
        ("y = a <= 0", "y = a == 0"),
        ("y = sorted(a, key=f)", "y = list(a)"),
        ("y = 2 * math.ceil(a)", "y = 2 * (int(a) + 1)"),
        ("y = ceil(a)", "y = int(a)"),
        ("y = a * b // 100", "y = round(a * b / 100)"),
        ("y = sum(a)", "y = [0, *a][-1]"),
        ("y = sum(a) / len(a)", "y = sorted(a)[len([*a]) // 2]"),
        (
            "def f():\n  for a in b:\n    g()\n  return y",
            "def f():\n  for a in b:\n      g()\n      return y\n  return y",
        ),
        ("y = a < b", "y = a <= b"),
        ("y = a and b", "y = a or b"),
        ("y = ~a", "y = a"),
        ("y = a[1]", "y = a[0]"),
        ("y = a[:k]", "y = a[:]"),
        ("y = a * 0.5", "y = a * 1.0"),
        ("y = f(a, flag=True)", "y = f(a, flag=False)"),
        ("y = a.sum(axis=0)", "y = a.sum(axis=1)"),
        ("y = a.sum(axis=2)", "y = a.sum(axis=1)"),
        ("y = a.sum(axis=-1)", "y = a.sum(axis=1)"),
        ("y = a.sum(axis=0)", "y = a.sum()"),
        ("y = a.argmin()", "y = a.argmax()"),
        ("y = min(a)", "y = max(a)"),
        ("y = np.sqrt(a + b) * 3", "y = (a + b) * 3"),
        ("y = a.dropna().size", "y = a.size"),
        ("y = a.T", "y = a"),
        ("y = f(a, b)", "y = f(b, a)"),
        ("y = a if c else b", "y = b if c else a"),
        ("y = a.merge(b, how='left')", "y = a.merge(b, how='right')"),
        ("y = t[['a', 'b']]", "y = t[['a']]"),
        ("a.sort()\ny = a", "pass\ny = a"),
        ("def f():\n    return a, b", "def f():\n    return (b, a)"),
        ("y = ('é', a + b)  # kept", "y = ('é', a - b)  # kept"),
        ("print('Sum:', a + b)", "print('Sum:', a - b)"),
        ("y = f'{a + b:.1f} kg'", "y = f'{a - b:.1f} kg'"),
        ("y = t.query('m > @low and k == 2')", "y = t.query('m >= @low and k == 2')"),
        ("y = t.query(f'm > {low} and k')", "y = t.query(f'm > {low} or k')"),
        ("y = 'SELECT DISTINCT a FROM t'", "y = 'SELECT  a FROM t'"),
        ("y = 'select min(a) from t'", "y = 'select max(a) from t'"),
        ("y = 'SELECT a FROM t ORDER BY a DESC'", "y = 'SELECT a FROM t ORDER BY a ASC'"),
        ("y = 'SELECT a FROM t WHERE a = 1.5'", "y = 'SELECT a FROM t WHERE a = 3.0'"),
        ("y = '^[a-z]+$'", "y = '^[a-z]*$'"),
        ("y = '^[a-z]+$'", "y = '^[a-z]+'"),
        ("y = '[0-9]{3}'", "y = '[0-9]{4}'"),
        ("y = (a\n     + b)\nz", "y = (a - b)\nz"),
    ],
)
def test_each_kind_of_slip_is_made(solution, mutant):
    assert mutant in sources(solution)


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        (
            "Shop(10).cost([1, 2], 3); Shop(rate=10).cost([4, 5], n=3)",
            ["rate", "len()", "n", "fee"],
        ),
        ("Shop(10).cost([1, 2], 3, 1); Shop(20).cost([4], 3)", ["n"]),
        ("Shop(r).cost(xs, 3); Shop(r).cost(xs, k)", ["fee"]),
        ("Shop(*r).cost(*xs)", []),
    ],
)
def test_a_value_that_the_tests_never_vary_is_written_in(tests, expected):
    handout = "class Shop:\n def __init__(self, rate):\n  self.rate = rate\n"
    handout += " def cost(self, items, n, fee=5):\n"
    solution = handout + "  return [self.rate, len(items), n, fee]"
    calls = [node for node in ast.walk(ast.parse(tests)) if isinstance(node, ast.Call)]
    made = [c for c in mutate(solution, handout, calls) if isinstance(c.replacement, ast.Constant)]
    values = {"rate": "10", "len()": "2", "n": "3", "fee": "5"}
    labels = [change.name.partition(":")[0].removeprefix("self.") for change in made]
    assert labels == [f"{name} to {values[name]}" for name in expected]


def test_otters_seed_lines_are_left_alone():
    assert sources("np.random.seed(7) # SEED") == []


def test_supplied_lines_are_left_alone():
    handout = "def f(a, k=3):\n    b = a + 1\n    ..."
    solution = "def f(a, k=3):\n    b = a + 1\n    return b * k"
    assert sources(solution, handout) == [solution.replace("b * k", "b / k")]


@pytest.mark.parametrize(
    "line",
    ["'A docstring.'", "print('a > 1')", "assert a > 0", "fig.show()", "raise E(a + 1)"],
)
def test_lines_that_bear_on_no_result_are_left_alone(line):
    assert sources(line) == []


@pytest.mark.parametrize(
    "text", ["this or that", "Top 10 of 2024", r"$\beta + 1$", "SELECT a FROM t -- or 2 > 1"]
)
def test_prose_and_comments_in_a_string_are_left_alone(text):
    assert sources(f"y = {text!r}") == ["pass"]


def test_mutants_parse_and_differ_from_the_solution_and_each_other():
    solution = "for i in range(1, n):\n    if f(a, a, *b, **c) > -1:\n        t[i, 1:] = f'{a + 1}'"
    shapes = [ast.dump(ast.parse(source)) for source in [solution, *sources(solution)]]
    assert len(shapes) == len(set(shapes)) > 10


def test_names_outlast_comments_layout_and_other_lines():
    before = mutants_of(release_of("y = a.sum(axis=0) + 1"), "q1")
    after = mutants_of(release_of("# Note.\nz = b * 2\n\ny = a.sum( axis = 0 )+1"), "q1")
    assert "axis 0 to 1: a.sum(axis=0)" in {mutant.name for mutant in before}
    assert {mutant.name for mutant in before} < {mutant.name for mutant in after}


def test_repeated_code_gets_distinct_names_across_a_questions_cells():
    mutants = mutants_of(release_of("y = a + b", "z = a + b"), "q1")
    swaps = [(mutant.name, mutant.cell) for mutant in mutants if mutant.name.startswith("+")]
    assert swaps == [("+ to -: a + b", 0), ("+ to -: a + b #2", 1)]


def test_a_cell_with_magics_is_mutated_and_the_magics_are_not():
    mutants = mutants_of(release_of("%matplotlib inline\ny = a + b"), "q1")
    assert [mutant.name for mutant in mutants] == ["drop the statement: y = a + b", "+ to -: a + b"]
