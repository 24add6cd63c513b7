"""A real grader, and answers that try to carry a hidden test's input out."""

import json
from contextlib import closing

import pytest

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import receipts
from pengrade.notebooks.ipynb import read_submission
from pengrade.release_files import load_release
from tests.helpers.masters import case, config, filled_in, question, release_master, write_master
from tests.helpers.site import Site

pytestmark = pytest.mark.slow

SECRET = "seven pale herons wade"
HINT = "Long texts come out wrong."
ADVICE = "Try a longer text."
HELPER = "def require(ok, hint):\n    assert ok, hint\n"


# By question: its hidden test, its keys, and the hint for an answer that is plainly wrong.
QUESTIONS = {
    "literal": (f"assert NAME({SECRET!r}) == 22, {HINT!r}", "", HINT),
    "helped": (
        f"import helper, warnings; warnings.simplefilter('ignore'); "
        f"helper.require(NAME({SECRET!r}) == 22, {HINT!r})",
        "",
        HINT,
    ),
    "echoed": (f"got = NAME({SECRET!r}); assert got == 22, got", "", None),
    "inside": (f"assert NAME({SECRET!r}) == 22, {HINT!r}", "in_process: true", HINT),
    "advised": (f"assert NAME({SECRET!r}) == 22", "", ADVICE),
}
# Each passes the public test, and does this with any other text.
TRICKS = [
    "return 0",
    "return text",
    "raise AssertionError(text)",
    "raise type(text.replace(' ', '_') + 'Error', (Exception,), {})(text)",
    "print('AssertionError: ' + text); return 22",
    "print('AssertionError: ' + text, end=''); raise AssertionError(text)",
    "__import__(text.replace(' ', '_'))",
    "open(text)",
    "exec(compile('\\n' * len(text) + '1 / 0', text, 'exec'))",
    "open('kept', 'w').write(text); __import__('os')._exit(len(text))",
    # It passes in a way that the judge doubts, and speaks when plain Python is asked.
    "import traceback; "
    "assert all(f.name != 'test_hidden' for f in traceback.extract_stack()), text; return 22",
    "return 22",
]


def master(is_doctest):
    def test(function, name, code):
        code = code if is_doctest else f"def {function}(NAME):\n    {code}\n\n{function}(NAME)"
        return code.replace("NAME", name)

    text = config(f"files: [helper.py]\ntests: {{ok_format: {is_doctest}}}")
    for name, (hidden, keys, hint) in QUESTIONS.items():
        settings = "hidden: true" + f"\nfailure_message: {ADVICE}" * (hint == ADVICE)
        tests = (
            test("test_shown", name, "assert NAME('a') == 1"),
            case(settings, test("test_hidden", name, hidden)),
        )
        solution = f"def {name}(text):\n    return len(text) # SOLUTION"
        text += question(name, solution, tests, keys)
    return text


@pytest.mark.parametrize("is_doctest", [False, True])
def test_no_answer_changes_what_its_student_sees_except_by_a_fixed_hint(
    tmp_path, grade, is_doctest
):
    release_master(
        write_master(tmp_path / "m", master(is_doctest), "hw1", {"helper.py": HELPER}),
        tmp_path / "r",
    )
    release = load_release(tmp_path / "r")
    handout = (tmp_path / "r/student/hw1.ipynb").read_bytes()
    site = Site(tmp_path / "course", '[site]\nfeedback = "hints"', students=len(TRICKS))
    seen, hints, stored = set(), [], ""
    with closing(site.store):
        for number, trick in enumerate(TRICKS, start=1):
            body = f"(text):\n    if text == 'a':\n        return 1\n    {trick}"
            content = filled_in(handout, release, {name: f"def {name}{body}" for name in QUESTIONS})
            client = site.client(f"s{number}")
            client.post("/api/homeworks/hw1/attempts", data=content)
            result = grade(release, read_submission(content), public_first=True)
            stored += str(result.full)
            with Gradebook.for_grading(site.grades(1), release) as book:
                receipt = receipts.find(site.store, number)
                receipts.note_attempt(site.store, number, book.store(receipt.handin, "", result))
            answer = client.get(f"/api/attempts/{number}").json
            of_the_receipt = ("id", "received_at", "sha256", "size")
            seen.add(json.dumps({k: v for k, v in answer.items() if k not in of_the_receipt}))
            page = client.post(f"/homeworks/hw1/attempts/{number}/hints", follow_redirects=True)
            assert "5 of 5" in page.text
            assert "heron" not in page.text + client.get("/").text
            hints.append(client.get(f"/api/attempts/{number}").json["hints"])
    assert "heron" in stored
    assert len(seen) == 1
    # A doctest's message cannot be told from what the answer printed, except by its own source.
    silent = {"echoed", "helped", "inside"} if is_doctest else {"echoed"}
    assert hints[0] == {name: hint for name, (*_, hint) in QUESTIONS.items() if name not in silent}
    for trick, given in zip(TRICKS, hints, strict=True):
        assert given.items() <= hints[0].items(), trick
    assert hints[-1] == {}
