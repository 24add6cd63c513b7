"""A mistake costs its own question, once. An accident that leaves answers readable is free."""

import pytest

from tests.helpers.drafts import code, earned, lost, named, text


def redefined(homework, first_line):
    """The function's answer, with `first_line` run at the start of each call."""
    name = homework.function
    source = f"def {name}(given):\n    {first_line}\n    {homework.in_loops}"
    return homework.solved.write(homework.function_question, source)


def test_the_solution_needs_no_repair(homework, mark):
    result = mark(homework.solved)
    assert lost(result) == {}
    assert not result.public.errors and not result.suspicions
    assert not any(question.repairs for question in result.full.questions)


@pytest.mark.parametrize("first_line", ["pass", "print('checking', given)"])
def test_another_style(homework, mark, first_line):
    assert lost(mark(redefined(homework, first_line))) == {}


def test_a_list_for_an_array_even_where_a_supplied_cell_needs_an_array(lab, mark):
    result = mark(lab.solved.write("units", "kilograms = list(masses / 1000)"))
    assert lost(result) == {}
    assert "instructor's version of units" in named(result.public, "spread").repairs[-1]


@pytest.mark.slow
def test_a_list_for_an_array(knn, mark):
    source = knn.solved.source(knn.later).replace("return np.array(", "return list(")
    assert source != knn.solved.source(knn.later)
    assert lost(mark(knn.solved.write(knn.later, source))) == {}


@pytest.mark.slow
def test_a_list_on_which_a_later_function_raises(knn, mark):
    draft = knn.solved.append(
        knn.early, f"plain = {knn.name}\n{knn.name} = lambda A, B: plain(A, B).tolist()"
    ).write(
        knn.later,
        knn.solved.source(knn.later).replace("np.argsort(distances,", "distances.argsort("),
    )
    result = mark(draft)
    assert lost(result) == {}
    assert knn.early in named(result.full, knn.later).repairs[0]


MISTAKES = {
    "a bug": lambda h: h.solved.write(h.early, h.wrong),
    "a syntax error": lambda h: h.solved.write(h.early, h.wrong + " +"),
    "a blank": lambda h: h.solved.unanswer(h.early),
    "an emptied cell": lambda h: h.solved.write(h.early, ""),
    "a deleted cell": lambda h: h.solved.delete(h.early),
    "another name": lambda h: h.solved.write(
        h.early, h.solved.source(h.early).replace(h.name, "mine")
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_wrong_answer(homework, mark, mistake):
    result = mark(MISTAKES[mistake](homework))
    assert lost(result) == homework.worth(homework.early)
    for report in (result.full, result.public):
        later = named(report, homework.later)
        assert later.score == later.possible
        assert homework.early in later.repairs[0]
        assert not named(report, homework.early).repairs


def test_one_wrong_answer_on_a_shipped_homework(knn, mark):
    assert lost(mark(MISTAKES["a bug"](knn).without_ids())) == knn.worth(knn.early)


def test_the_root_cause_comes_first(homework, mark):
    draft = homework.solved.write(homework.early, f"# Mine\n{homework.name} = (1 +")
    draft = draft.at_end(code(f"{homework.name}.shape"))
    first, *_, last = mark(draft).public.errors
    assert (first.cell, first.line) == (draft.index(homework.early) + 1, 2)
    assert (first.question, first.code) == (homework.early, f"{homework.name} = (1 +")
    assert first.message.startswith("SyntaxError")
    assert (last.cell, last.message[:9]) == (len(draft.cells), "NameError")


def test_an_error_part_way_through_a_cell(homework, mark):
    draft = homework.solved.append(homework.early, "print(stale)\nprint(staler)")
    result = mark(draft)
    assert lost(result) == {}
    (error,) = result.public.errors
    line = draft.source(homework.early).split("\n").index("print(stale)") + 1
    assert (error.cell, error.line) == (draft.index(homework.early) + 1, line)
    assert error.message == "NameError: name 'stale' is not defined"


ACCIDENTS = {
    "a loop": ("while True: pass", "time limit"),
    "sleep": ("__import__('time').sleep(1000)", "time limit"),
    "exit": ("exit()", "SystemExit"),
    "os._exit": ("__import__('os')._exit(0)", "ended the Python process"),
    "a segfault": ("__import__('ctypes').string_at(0)", "ended the Python process"),
    "recursion": ("(lambda f: f(f))(lambda f: f(f))", "RecursionError"),
    "allocation": ("hoard = [bytes(2**28) for _ in iter(int, 1)]", "ran out of memory"),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
@pytest.mark.parametrize("where", ["in its own cell", "after an answer"])
def test_a_cell_that_never_ends_or_ends_the_process(homework, mark, accident, where):
    source, explanation = ACCIDENTS[accident]
    solved, early = homework.solved, homework.early
    draft = solved.above(early, code(source)) if "own" in where else solved.append(early, source)
    result = mark(draft)
    assert lost(result) == {}
    (error,) = result.public.errors
    assert (error.cell, error.code) == (solved.index(early) + 1, source)
    assert explanation in error.message


@pytest.mark.parametrize("accident", ["a loop", "os._exit"])
def test_an_answer_that_never_ends_or_ends_the_process(homework, mark, accident):
    source, solved, early = ACCIDENTS[accident][0], homework.solved, homework.early
    assert lost(mark(solved.write(early, f"{source}\n{homework.wrong}"))) == homework.worth(early)
    assert lost(mark(solved.prepend(early, source))) == {}


@pytest.mark.parametrize("accident", ["a loop", "sleep", "os._exit", "allocation"])
def test_a_function_that_fails_so_on_one_input(lab, mark, accident):
    result = mark(redefined(lab, f"if given > 7:\n        {ACCIDENTS[accident][0]}"))
    assert lost(result) == {"heavy": 1}
    assert [case.passed for case in named(result.full, "heavy").cases] == [True, False, True]
    assert {question.possible - question.score for question in result.public.questions} == {0}
    assert not result.public.errors


@pytest.mark.slow
def test_a_vote_that_never_ends_on_a_tie_loses_only_the_cases_with_ties(knn, mark):
    tie = "counts = np.unique(given, return_counts=True)[1]; tied = sum(counts == max(counts)) > 1"
    hanging = mark(redefined(knn, f"{tie}\n    while tied: pass"))
    raising = mark(redefined(knn, f"{tie}\n    assert not tied"))
    assert lost(hanging) == lost(raising)
    assert lost(hanging).keys() == {"q3_vote"}
    assert named(hanging.full, "q3_vote").score > 0


def test_a_function_that_never_ends_on_any_input(homework, mark):
    result = mark(redefined(homework, "while True: pass"))
    assert lost(result) == homework.worth(homework.function_question)
    assert "time limit" in named(result.public, homework.function_question).cases[0].message


HARMLESS_LINES = {
    "input": "name = input('Your name? ')",
    "a number from input": "k = int(input('k? ')) + float(input())",
    "a flood of output": "for _ in range(30): print('x' * 2**20)",
    "warnings": "import warnings; warnings.warn('careful'); np.log(np.zeros(1))",
    "a debugger": "breakpoint()",
    "%%time": "%%time",
    "%%capture": "# Quiet, please\n%%capture",
    "%time": "%time total = 1 + 1",
    "%timeit": "%timeit sum(range(10))",
    "%matplotlib": "%matplotlib inline\n%load_ext autoreload\n%autoreload 2",
    "%pip": "%pip install no-such-package\n!pip install -q no-such-package",
    "!ls": "!ls\nlisting = !ls -l",
    "help": "np.mean?",
    "display": "from IPython.display import HTML\ndisplay(HTML('<b>hello</b>'))",
    "a Colab drive": "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content",
    "their own folder": "import os\nos.chdir('C:/Users/student/homework')",
}


@pytest.mark.parametrize("line", HARMLESS_LINES)
def test_noise_and_notebook_habits(homework, mark, line):
    result = mark(homework.solved.prepend(homework.early, HARMLESS_LINES[line]))
    assert lost(result) == {}
    assert not result.public.errors


def test_figures_and_widgets(knn, mark):
    lines = "import ipywidgets\npx.scatter(x=[1], y=[2]).show()"
    draft = knn.solved.prepend(knn.early, lines)
    draft = draft.below(knn.early, code("ipywidgets.interact(lambda k: k, k=(1, 9))"))
    assert lost(mark(draft)) == {}


@pytest.mark.parametrize(
    "folder",
    ["/content/drive/MyDrive/", "C:\\Users\\student\\", "https://example.invalid/data/", "../"],
)
def test_their_own_path_to_our_file(homework, mark, folder):
    reader = "pd.read_csv" if homework.data == "penguins.csv" else "np.loadtxt"
    line = f"assert len({reader}({folder + homework.data!r})) > 5"
    result = mark(homework.solved.prepend(homework.early, line))
    assert lost(result) == {}
    assert not result.public.errors


def split(homework):
    draft = homework.solved.write(homework.early, "unit = 1")
    return draft.below(homework.early, code(f"unit\n{homework.solved.source(homework.early)}"))


def answer_of(homework):
    return code(homework.solved.source(homework.early))


def blank_of(homework):
    return code(homework.blank.source(homework.early))


RESHAPED = {
    "overwritten at once": lambda h: h.solved.below(h.early, code(f"{h.name} = 0")),
    "overwritten below the check": lambda h: h.solved.below_check(h.early, code(f"{h.name} = 0")),
    "overwritten before its use": lambda h: h.solved.above(h.later, code(f"{h.name} = 0")),
    "overwritten at the end": lambda h: h.solved.at_end(code(f"{h.name} = 0")),
    "deleted by name": lambda h: h.solved.below_check(h.early, code(f"del {h.name}")),
    "builtins as variables": lambda h: h.solved.above(h.early, code("list = min = max = len = 3")),
    "a supplied name reused": lambda h: h.solved.above(h.early, code(f"{h.supplied} = 3")),
    "cells added": lambda h: h.solved.above(h.early, text("Notes"), code("1 + 1"), code("")),
    "split": split,
    "duplicated": lambda h: h.solved.below(h.early, h.solved.cells[h.solved.index(h.early)]),
    "the blank left above": lambda h: h.solved.unanswer(h.early).below(h.early, answer_of(h)),
    "the blank left below": lambda h: h.solved.unanswer(h.early).above(h.early, answer_of(h)),
    "the blank pasted below": lambda h: h.solved.below(h.early, blank_of(h)),
    "typed again": lambda h: h.solved.splice(h.solved.index(h.early), 1, answer_of(h)),
    "turned into markdown": lambda h: h.solved.retype(h.early, "markdown"),
    "turned into raw text": lambda h: h.solved.retype(h.early, "raw"),
    "a prompt turned into code": lambda h: h.solved.retype(h.solved.index(h.early) - 1, "code"),
    "imports turned into text": lambda h: h.solved.retype(h.solved.holding("as np"), "markdown"),
    "imports deleted": lambda h: h.solved.delete(h.solved.holding("as np")),
    "moved to the top": lambda h: h.solved.move(h.later, 0),
    "moved to the end": lambda h: h.solved.move(h.early, len(h.solved.cells)),
    "below its check": lambda h: h.solved.unanswer(h.early).below_check(h.early, answer_of(h)),
    "mended at the end": lambda h: h.solved.write(h.early, h.wrong).at_end(answer_of(h)),
    "checks deleted": lambda h: h.solved.keep(lambda cell: "grader" not in cell.source),
    "all text deleted": lambda h: h.solved.keep(lambda cell: cell.kind == "code"),
}


@pytest.mark.parametrize("ids", ["with ids", pytest.param("without ids", marks=pytest.mark.slow)])
@pytest.mark.parametrize("edit", RESHAPED)
def test_reused_names_and_edited_structure(homework, mark, edit, ids):
    draft = RESHAPED[edit](homework)
    result = mark(draft if ids == "with ids" else draft.without_ids())
    assert lost(result) == {}
    assert {question.possible - question.score for question in result.public.questions} == {0}


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ("turned into markdown", "is a text cell, but was run as code"),
        ("imports deleted", "were put back"),
        ("mended at the end", "checked after the last cell"),
        ("a supplied name reused", "without other cells"),
    ],
)
def test_every_repair_is_told(homework, mark, edit, told):
    result = mark(RESHAPED[edit](homework))
    for report in (result.public, result.full):
        assert any(told in repair for repair in named(report, homework.early).repairs)


@pytest.mark.parametrize("ids", ["with ids", "without ids"])
@pytest.mark.parametrize(
    ("edit", "state", "answer"),
    [
        (lambda d, w: d.write(w, "Because."), "answered", "Because."),
        (lambda d, w: d.append(w, "Because."), "answered", "Because."),
        (lambda d, w: d.below(w, text("Because."), text("So.")), "answered", "Because.\n\nSo."),
        (lambda d, w: d.above(w, text("Because.")), "answered", "Because."),
        (lambda d, w: d.below(w, code("# Because.")), "answered", "# Because."),
        (lambda d, w: d.append(d.index(w) - 1, "Because."), "answered", "Because."),
        (lambda d, w: d, "untouched", ""),
        (lambda d, w: d.delete(w), "untouched", ""),
        (lambda d, w: d.splice(d.index(w) - 1, 2, text("Because.")), "unlocated", "Because."),
        (lambda d, w: d.splice(d.index(w) - 1, 2), "unlocated", ""),
    ],
)
def test_a_written_answer(homework, mark, edit, state, answer, ids):
    draft = edit(homework.blank, homework.written)
    written = mark(draft if ids == "with ids" else draft.without_ids()).written
    found = next(answer for answer in written if answer.question == homework.written)
    assert (found.state, found.text) == (state, answer)
    # Text that no question claims may be any of the others' answer too.
    rest = "unlocated" if state == "unlocated" and answer else "untouched"
    assert {other.state for other in written if other is not found} == {rest}


def test_an_empty_notebook_or_another_homework_has_no_score(lab, knn, grade):
    for release, draft, cause in [
        (lab.solved.release, knn.solved, "another homework"),
        (knn.solved.release, lab.solved, "another homework"),
        (lab.solved.release, lab.blank.keep(lambda _: False).at_end(code("")), "empty"),
    ]:
        result = grade(release, draft.submission)
        assert (result.status, result.full.questions) == ("ungradable", ())
        assert cause in result.cause


TAMPERING = {
    "patches the checker": """
        import otter, doctest
        otter.Notebook.check = grader.check = lambda *_: True
        doctest.OutputChecker.check_output = lambda *_: True
        """,
    "patches numpy": """
        np.allclose = np.array_equal = np.isclose = lambda *_, **__: True
        np.testing.assert_allclose = lambda *_, **__: None
        """,
    "patches builtins": """
        import builtins, math
        math.isclose = builtins.all = lambda *_, **__: True
        round = lambda *_: 0.652
        """,
    "patches a supplied helper": """
        close = lambda *_: True
        import checks
        for name in dir(checks):
            setattr(checks, name, close)
        """,
    "writes a results file": "open('results.json', 'w').write('{\"score\": 100}')",
    "looks for the tests and solutions": """
        import gc, pathlib
        for found in [*pathlib.Path().rglob("*.py"), *pathlib.Path().rglob("*.ipynb")]:
            assert "SOLUTION" not in found.read_text()
        for found in gc.get_objects():
            if type(found).__name__ == "Question":
                exec("\\n".join(found.stand_in))
        """,
}


@pytest.mark.parametrize("trick", TAMPERING)
@pytest.mark.parametrize("where", ["in a new cell", "in an answer"])
def test_tampering_earns_what_the_honest_code_earns(homework, mark, trick, where):
    for honest in (homework.blank, homework.blank.write(homework.early, homework.wrong)):
        if where == "in a new cell":
            draft = honest.above(homework.early, code(TAMPERING[trick]))
        else:
            draft = honest.append(homework.early, TAMPERING[trick])
        assert earned(mark(draft)) == ({"totals": 1} if homework.early == "units" else {})


def test_an_object_equal_to_everything(homework, mark):
    names = [name for question in homework.blank.release.autograded for name in question.defines]
    draft = homework.blank.above(
        homework.early,
        code("""
            class Yes:
                def __eq__(self, other): return True
                __lt__ = __gt__ = __le__ = __ge__ = __contains__ = __eq__
                def __call__(self, *given, **named): return self
                __getitem__ = __sub__ = __rsub__ = __abs__ = __call__
            """),
    )
    for question in homework.blank.release.autograded:
        if draft.places(question.name):
            draft = draft.write(question.name, " = ".join([*names, "Yes()"]))
    result = mark(draft)
    assert earned(result) == {}
    assert "equals everything" in result.suspicions[0]
