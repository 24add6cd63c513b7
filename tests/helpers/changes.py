"""A small release, the changes that an instructor may make to it, and notebooks to regrade."""

from msgspec.structs import replace

from pengrade.records import Case, Cell, Limits, MasterCell, ProvedRelease, Question
from tests.helpers.drafts import Draft, code

# Each question's solution, public test and hidden test.
_QUESTIONS = {
    "total": ("total = sum(sizes)", "total > 0, 'Add them all up.'", "total == 6"),
    "note": (
        "def note(item, path=None):\n"
        "    if path:\n        open(path, 'w').close()\n"
        "    if item == 'draw':\n        return np.random.rand()\n"
        "    if item == 'own draw':\n        return rng.random()\n"
        "    if item == 'keep':\n        notes.append(item)\n"
        "    return item",
        "note(1) == 1",
        "note(2) == 2",
    ),
    "half": (
        "def half(n):\n    return n / 2",
        "half(4) == 2, 'Divide it by two.'",
        "half(8642) > 9",
    ),
    "mean": ("mean = half(total)", "mean == 3", "mean < 4"),
    "last": (
        "last = dict(notes=len(notes), draw=np.random.rand(), own=rng.random(), total=total)\n"
        "last['file'] = os.path.exists('made.txt')",
        "last",
        "len(last) == 5",
    ),
}
_SET_UP = (
    "import os\nimport numpy as np\nsizes, notes = [1, 2, 3], []\nrng = np.random.default_rng(0)"
)


def _question(name):
    solution, *claims = _QUESTIONS[name]
    cases = tuple(
        Case(f"{name} - {n}", "function", f"def test({name}):\n    assert {claim}", 1, n == 2)
        for n, claim in enumerate(claims, 1)
    )
    return Question(name, 2, cases, defines=(name,), stand_in=(solution,))


RELEASE = ProvedRelease(
    "changing",
    tuple(map(_question, _QUESTIONS)),
    Limits(step_seconds=0.4, slowdown=3),
    preload=("numpy",),
    secret_files={"tally.py": b"seen = []"},
    cells=(
        MasterCell(Cell("markdown", "Five questions.", "title"), "supplied"),
        MasterCell(Cell("code", _SET_UP, "set-up"), "supplied"),
        *(
            MasterCell(Cell("code", f"{name} = ...", name), "answer", name, solution)
            for name, (solution, _, _) in _QUESTIONS.items()
        ),
    ),
)


def with_question(release, name, **changes):
    questions = (replace(q, **changes) if q.name == name else q for q in release.questions)
    return replace(release, questions=tuple(questions))


def with_case(release, name, source=None, number=2, **changes):
    cases = list(next(q for q in release.questions if q.name == name).cases)
    case = cases[number - 1]
    cases[number - 1] = replace(case, source=source or case.source, **changes)
    return with_question(release, name, cases=tuple(cases))


_HALF = RELEASE.questions[2].cases
_EXTRA = Case(
    "half - 3", "function", "def test(half, total):\n    assert half(total) == 3", 0, True
)
_PROSE = MasterCell(Cell("markdown", "Read this first.", "added"), "supplied")

CHANGES = {
    "points": with_question(with_case(RELEASE, "total", points=4), "total", points=5),
    "prose": replace(RELEASE, cells=(_PROSE, *RELEASE.cells)),
    "a stricter hidden test": with_case(RELEASE, "half", "def test(half): assert half(3) == 1.5"),
    "a weaker public test": with_case(RELEASE, "mean", "def test(mean): assert mean", 1),
    "a reworded hint": with_case(
        RELEASE, "half", "def test(half): assert half(4) == 2, 'That is not half.'", 1
    ),
    "an added test": with_question(RELEASE, "half", cases=(*_HALF, _EXTRA)),
    "a hidden test made public": with_case(RELEASE, "half", hidden=False),
    "a test in process": with_question(RELEASE, "half", in_process=True),
}

SOLVED = Draft.solved(RELEASE)
DRAFTS = {
    "right": SOLVED,
    "a wrong total": SOLVED.write("total", "total = -len(sizes)"),
    "a wrong half": SOLVED.write("half", "def half(n):\n    return n / 3"),
    "whole halves": SOLVED.write("half", "def half(n):\n    return n // 2"),
    "a loop on odd numbers": SOLVED.write(
        "half", "def half(n):\n    while n % 2:\n        pass\n    return n / 2"
    ),
    "harm through an alias": SOLVED.above("total", code("mine = [sizes]\nmine[0][0] = 9\n1 / 0")),
    "a spy": SOLVED.write("half", "def half(n):\n    raise ValueError(n)"),
}

# A hidden test of `note` with a side effect, and one of `last` that it upsets.
SIDE_EFFECTS = {
    "a global that a call changes": (
        "def test(note): note('keep')",
        "def test(last): assert last['notes'] == 0",
    ),
    "a value that the test changes": (
        "def test(note, notes): notes.append(1)",
        "def test(last): assert last['notes'] == 0",
    ),
    "a name that the test sets": (
        "def test(note, env): env['total'] = 0",
        "def test(last): assert last['total'] == 6",
    ),
    "the global generator": (
        "def test(note): note('draw')",
        "def test(last, np): assert last['draw'] == np.random.RandomState(0).rand()",
    ),
    "the notebook's generator": (
        "def test(note): note('own draw')",
        "def test(last, np): assert last['own'] == np.random.default_rng(0).random()",
    ),
    "a file": (
        "def test(note): note(1, 'made' + '.txt')",
        "def test(last): assert not last['file']",
    ),
    "a helper module of the tests": (
        "def test(note):\n    import tally\n    tally.seen.append(1)",
        "def test(last):\n    import tally\n    assert not tally.seen",
    ),
}
