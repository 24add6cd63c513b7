"""Each rule beside the nearest change that it must not excuse. No input is run here."""

import ast

import pytest

from pengrade.records import Cell, MasterCell, ProvedRelease
from pengrade.release.audit.harmless.rules import Rules
from pengrade.release.audit.mutants import mutants_of
from pengrade.release.audit.study.findings import Callee, place_of
from pengrade.release.audit.surroundings import Surroundings
from pengrade.release.audit.untested import Effects

CALLEES = {
    "Forest": Callee("sklearn.ensemble", "Forest", True, {"depth": "3", "warm": "False"}),
    "own": Callee("__main__", "own"),
    "scatter": Callee("matplotlib.axes", "scatter", True),
    "title": Callee("matplotlib.pyplot", "title", True),
    "std": Callee("pandas", "std", True, {"ddof": "1", "skipna": "True"}, frozenset(["ddof"])),
    "accuracy_score": Callee("sklearn.metrics", "accuracy_score", True),
    "r2_score": Callee("sklearn.metrics", "r2_score", True),
}


def mutated(code, slip):
    cells = (
        MasterCell(Cell("code", "RATE = 12\nlevel = 12\nlevel += 1"), "supplied"),
        MasterCell(Cell("code", "check(y)"), "supplied", "q"),
        MasterCell(Cell("code", "..."), "answer", "q", code),
    )
    release = ProvedRelease("hw", (), cells=cells)
    mutant = next(m for m in mutants_of(release, "q") if m.name.startswith(slip))
    callees = {
        place_of(2, node): [CALLEES[node.func.id]]
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in CALLEES
    }
    return mutant, Surroundings.of(release, 2), callees


def reason(code, slip):
    mutant, around, callees = mutated(code, slip)
    return Rules(mutant, around.code, callees).why_harmless()


def thing(code, slip):
    mutant, around, callees = mutated(code, slip)
    return Effects(mutant, around.mentioned, callees, ()).thing([])


def function(*lines):
    return "\n    ".join(["def f(a, b):", *lines])


def own(body):
    return f"def own(a, b):\n    return {body}\ny = own(p, q)"


@pytest.mark.parametrize(
    ("slip", "harmless", "hole"),
    [
        ("drop keyword", "y = Forest(n_jobs=-1)", "y = own(n_jobs=-1)"),
        ("1 to 2", "y = Forest(verbose=1)", "y = Forest(depth=1)"),
        ("drop keyword", "y = Forest(depth=3)", "y = Forest(depth=4)"),
        ("drop keyword", "y = Forest(warm=False)", "y = Forest(warm=flag)"),
        ("drop keyword", "y = Forest(depth=3)", "y = never_run(depth=3)"),
        ("drop keyword", "y = std(ddof=1)", function("return std(ddof=1)")),
        ("drop keyword", function("return std(skipna=True)"), function("return std(ddof=1)")),
        ("3 to 4", "y = max(3, 12)", "y = max(3, 2)"),
        ("3 to 4", "y = min(x, 3, 1)", "y = min(x, 3)"),
        ("3 to 4", "y = max(RATE, 3)", "y = max(level, 3)"),
        ("3 to 4", function("low = 3", "return max(low, 12)"), "low = 3\ny = max(low, 12)"),
        (
            "3 to 4",
            function("ab = [3, 12]", "return max(ab)"),
            function("ab = [3, 12]", "ab.pop()", "return max(ab)"),
        ),
        ("drop max", "y = max(12, 3)", function("return max(a, 0)")),
        ("1 to 2", "y = 1 if 2 == 3 else 5", "y = 1 if max == min else 5"),
        ("swap operands", function("return abs(a - b)"), function("return abs(a - b + 1)")),
        ("swap operands", function("return (a - b) ** 2"), function("return (a - b) ** 3")),
        (
            "swap operands",
            function("d = a - b", "return d * d"),
            function("d = a - b", "return d * d * d"),
        ),
        ("drop abs", function("return abs(a) ** 2"), function("return abs(a - b)")),
        ("drop sqrt", "y = np.argmin(np.sqrt(d))", "y = np.argmin(np.sqrt(d) + e)"),
        ("< to <=", function("return a if a < b else b"), function("return 0 if a < b else 1")),
        (
            "> to >=",
            function("if a > b:", "    b = a", "return b"),
            function("if a > b:", "    b = a", "    at = 1", "return b, at"),
        ),
        ("swap arguments", "y = accuracy_score(p, q)", "y = r2_score(p, q)"),
        ("swap arguments", own("np.mean(a == b)"), own("np.mean(a == b) / len(a)")),
        ("swap arguments", own("np.mean((a - b) ** 2)"), own("np.mean(a - b)")),
        ("drop the slice", "y = x[0:]", "y = x.loc[0:]"),
        ("drop the st", function("n = a", "return b"), function("n = a.pop()", "return b")),
        ("drop the st", function("n = a + 1", "return b"), function("n = int(a)", "return b")),
        ("drop the st", "spare = x + 1\nspare = 2", "spare = x + 1"),
        ("drop the st", "table.head()\ny = 1", "table.head()"),
        ("drop the st", "table.head()\ny = 1", "ax.set(xlabel='km')\ny = 1"),
        (
            "drop the st",
            function("n = 0", "n = a", "return n"),
            function("n = 0", "if b:", "    n = a", "return n"),
        ),
        (
            "+ to -",
            function("n = 0", "n += 1", "return a"),
            function("n = a[0]", "n += 1", "return a"),
        ),
        (
            "+ to -",
            function("cut = a + 1", "return b"),
            function("cut = a + 1", "return b.query('m > @cut')"),
        ),
    ],
)
def test_a_rule_excuses_the_one_and_not_the_other(slip, harmless, hole):
    assert reason(harmless, slip)
    assert not reason(hole, slip)


@pytest.mark.parametrize(
    ("code", "slip", "name"),
    [
        ("scatter(p, q, color='r')", "drop keyword", "the plot's scatter(color=)"),
        ("scatter(p, q, alpha=0.5)", "0.5 to", "the plot's scatter(alpha=)"),
        ("title('Fares')", "drop the st", "the plot's title()"),
        ("y = Forest(max_iter=500)", "500 to 501", "the setting Forest(max_iter=)"),
        ("spare = x + 1", "+ to -", "the variable `spare`"),
        ("total = t.groupby('a').sum()\nprint(total)", "sum to", "the variable `total`"),
        ("print(f'Mean: {x.mean()}')", "mean to", "the output of `print(f'Mean: {x.mean()}')`"),
        ("x.mean()", "mean to", "the output of `x.mean()`"),
        (function("n = a + 1", "print(n)", "return b"), "+ to -", "the output of `print(n)`"),
        (function("if a > 1:", "    print(a)"), "> to >=", "the output of `print(a)`"),
        (function("n = a + 1", "raise E(n)"), "+ to -", "the message of `raise E(n)`"),
    ],
)
def test_what_can_be_seen_is_never_left_out_but_named(code, slip, name):
    assert (reason(code, slip), thing(code, slip)) == ("", name)


@pytest.mark.parametrize(
    ("code", "slip"),
    [
        ("scatter(p, q, c=labels)", "drop keyword"),
        ("y = Forest(n_estimators=500)", "500 to 501"),
        ("spare = x + 1\ny = spare", "+ to -"),
        ("spare = x + 1\ndef f():\n    return spare", "+ to -"),
        (function("n = abs(a)", "print(n)", "return n"), "drop abs"),
        (function("b.append(a + 1)", "print(b)"), "+ to -"),
        (function("n = a + 1", "if n:", "    raise E(n)"), "+ to -"),
    ],
)
def test_what_may_reach_a_result_is_not_filed_under_an_untested_thing(code, slip):
    assert (reason(code, slip), thing(code, slip)) == ("", "")
