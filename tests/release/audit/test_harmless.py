"""Each rule beside the nearest change that it must not excuse. No input is run here."""

import ast

import pytest

from pengrade.records import Cell, MasterCell, ProvedRelease
from pengrade.release.audit.harmless.rules import Rules
from pengrade.release.audit.mutants import mutants_of
from pengrade.release.audit.study.findings import Callee, place_of
from pengrade.release.audit.wording import Wording

CALLEES = {
    "Forest": Callee("sklearn.ensemble", "Forest", True, {"depth": "3", "warm": "False"}),
    "own": Callee("__main__", "own"),
    "scatter": Callee("matplotlib.axes", "scatter", True),
    "title": Callee("matplotlib.pyplot", "title", True),
    "bar": Callee("plotly.express", "bar", True),
    "accuracy_score": Callee("sklearn.metrics", "accuracy_score", True),
    "r2_score": Callee("sklearn.metrics", "r2_score", True),
}


def reason(code, slip, prompt=""):
    cells = (
        MasterCell(Cell("code", "RATE = 12\nlevel = 12\nlevel += 1"), "supplied"),
        MasterCell(Cell("markdown", f"Set `y`. {prompt}"), "supplied", "q"),
        MasterCell(Cell("code", "..."), "answer", "q", code),
    )
    release = ProvedRelease("hw", (), cells=cells)
    mutant = next(m for m in mutants_of(release, "q") if m.name.startswith(slip))
    callees = {
        place_of(2, node): [CALLEES[node.func.id]]
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in CALLEES
    }
    return Rules(mutant, Wording.of(release, "q", 2), callees).why_harmless()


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
        ("500 to 501", "y = Forest(max_iter=500)", "y = Forest(n_estimators=500)"),
        ("3 to 4", "y = max(3, 12)", "y = max(3, 2)"),
        ("3 to 4", "y = min(x, 3, 1)", "y = min(x, 3)"),
        ("3 to 4", "y = max(RATE, 3)", "y = max(level, 3)"),
        ("3 to 4", "low = 3\ny = max(low, 12)", "y = 3\ntop = max(y, 12)"),
        ("3 to 4", "ab = [3, 12]\ny = max(ab)", "ab = [3, 12]\nab.pop()\ny = max(ab)"),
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
        ("drop the st", function("n = len(a)", "return b"), function("n = a.pop()", "return b")),
        ("drop the st", "spare = x + 1", "y = x + 1"),
        ("drop the st", "table.head()", "ax.set(xlabel='km')"),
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
        ("+ to -", "cut = x + 1", "cut = x + 1\ny = t.query('m > @cut')"),
        (
            "+ to -",
            function("n = a + 1", "print(n)", "return b"),
            function("n = a + 1", "print(n)"),
        ),
        (
            "+ to -",
            function("n = a + 1", "raise ValueError(str(n))"),
            function("n = a + 1", "if n:", "    raise ValueError(str(n))"),
        ),
        ("drop keyword", "scatter(p, q, color='teal')", "y = bar(t, color='species')"),
        ("drop keyword", "scatter(p, q, c='teal')", "scatter(p, q, c=labels)"),
    ],
)
def test_a_rule_excuses_the_one_and_not_the_other(slip, harmless, hole):
    assert reason(harmless, slip)
    assert not reason(hole, slip)


@pytest.mark.parametrize(
    ("code", "slip", "prompt"),
    [
        ("scatter(p, q, color='r')", "drop keyword", "Draw the points in red."),
        ("scatter(p, q, alpha=0.5)", "0.5 to", "Make them half transparent."),
        ("scatter(p, q, s=4)", "4 to 5", "Recreate the figure above."),
        ("title('Fares')", "drop the st", "Give it a title."),
        ("y = Forest(n_jobs=2)", "2 to 3", "Set n_jobs to two."),
        ("spare = x + 1", "+ to -", "Keep the sum in `spare`."),
        (function("n = a + 1", "print(n)", "return b"), "+ to -", "Print the next number."),
        (function("n = int(a)", "return b"), "drop the st", "Raise a ValueError on a word."),
    ],
)
def test_nothing_that_the_prompt_asks_for_is_excused(code, slip, prompt):
    assert reason(code, slip)
    assert not reason(code, slip, prompt)
