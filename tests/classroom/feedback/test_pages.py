import re
from html import unescape
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.standing.totals import standings
from pengrade.records import (
    CaseResult,
    Cell,
    CellError,
    Excerpt,
    Handin,
    QuestionResult,
    Report,
    Result,
    Student,
    Submission,
)
from tests.helpers.gradebooks import RELEASE, hand_in, handin, mark, override, result, rule
from tests.helpers.rostered_class import enrol, store

MARKUP = '</pre></main><script>alert(1)</script>`<img src="x" onerror="alert(1)">`'
PASSED = CaseResult("shape", False, True)


@pytest.fixture
def book(tmp_path):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        yield book


def published(book, **options):
    return PublishedPages(book, **options).page(standings(book)[0])


def unpublished(*questions, errors=()):
    return unpublished_page(RELEASE, handin(1), Result("graded", public=Report(questions, errors)))


def unfolded(page):
    """The words that a student sees without a click."""
    body = re.sub(r"(?s)<details>.*?</details>", "", page.partition("<main>")[2])
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def failing(name, message, hint=False, **evidence):
    return QuestionResult(
        name, 0, 2, (CaseResult("shape", False, False, message, hint),), **evidence
    )


def report_saying(words):
    raised = f"Your code raised {words} (cell 1, line 1)\n{words}"
    cases = (CaseResult(words, False, False, raised), CaseResult("b", False, False, words, True))
    code = (Excerpt(1, 1, words),)
    question = QuestionResult("vote", 0, 2, cases, True, (words,), code, code)
    return Report((question,), (CellError(3, 2, words, words, words),) * 2, (words,))


def test_an_unpublished_page_depends_on_the_public_report_alone():
    other = replace(result("Other", vote=0), full=report_saying("x"), suspicions=("odd",))
    page = unpublished_page(RELEASE, handin(1), other)
    assert page == unpublished_page(RELEASE, handin(1), result())
    assert "2 of 2 public tests passed" in unfolded(page)
    assert not any(secret in page for secret in ("ties", "Grams", "body mass"))


def test_a_page_has_the_rosters_name():
    who = replace(handin(1), roster_name="Student One")
    assert "Student One" in unfolded(unpublished_page(RELEASE, who, result()))


def test_what_was_lost_is_shown_with_the_students_code_and_what_passed_is_folded():
    lost = failing("distance", "Take the `sqrt`.", True, answer=(Excerpt(5, 1, "d = a**2"),))
    page = unpublished(QuestionResult("vote", 1, 1, (PASSED,)), replace(lost, cases=lost.cases * 2))
    seen = unfolded(page)
    assert "Take the sqrt . (2 public tests) Your code, in cell 5 d = a**2" in seen
    assert "Vote" in page and "Vote" not in seen


def test_an_error_outside_the_questions_leads_only_if_it_may_have_broken_one():
    setup = CellError(1, 1, "ImportError: nmupy", "import nmupy")
    own = CellError(4, 2, "NameError: np", "vote = np.mode", "vote")
    broken = failing("vote", "No answer yet.", True, interrupted=True)
    seen = unfolded(unpublished(broken, errors=(setup, own)))
    assert seen.index("import nmupy") < seen.index("Cell 4, line 2: vote = np.mode NameError: np")
    assert "No answer yet." not in seen
    wrong = failing("vote", "Mind the ties.", True, answer=(Excerpt(4, 1, "vote = max"),))
    seen = unfolded(unpublished(wrong, errors=(setup,)))
    assert seen.index("Mind the ties.") < seen.index("import nmupy")


def test_a_line_that_raised_is_shown_once():
    line = "return counts[k]"
    message = "Your code raised KeyError: 3 (cell 4, line 2)"
    lost = failing("vote", message, raising_lines=(Excerpt(4, 2, line),))
    seen = unfolded(unpublished(lost, errors=(CellError(4, 2, "KeyError: 1", line, "vote"),)))
    assert f"Cell 4, line 2: {line} KeyError: 3" in seen and seen.count(line) == 1


def test_a_note_on_a_passed_question_is_not_folded():
    note = "It was checked with the instructor's version of vote."
    page = unpublished(QuestionResult("distance", 1, 1, (PASSED,), repairs=(note,)))
    assert "Distance It was checked with the instructor's version of “Vote”." in unfolded(page)


def test_a_published_page_has_hidden_results_marks_overrides_and_the_penalty(book):
    entry = hand_in(book, 1, vote=1, suspicions=("Looks for the tests",))
    (book.folder / "late.toml").write_text("percent_per_day = 10")
    rule(book, 1, "late", days=1)
    mark(book, entry, 0, comment="Which units?")
    override(book, entry, 1.5, "Unclear prompt", question="vote")
    page = published(book)
    order = [
        "4.8 / 7",
        "You earned 5.5, and lateness costs 0.7",
        "1.5 / 2",
        "Ties go to the nearest",
        "Which units?",
        "Not earned: Names the units",
        "body mass dominates +2",
        "changed 1 to 1.5. Unclear prompt +0.5",
    ]
    assert sorted(order, key=unfolded(page).index) == order
    assert "Looks for" not in page and "Grams" not in page


def test_a_multiple_choice_key_is_published_only_on_request(book):
    message = "Test:\n    answer == 3\nExpected:\n    True\nGot:\n    False"
    full = Report(
        (QuestionResult("vote", 1, 2, (PASSED, CaseResult("ties", True, False, message))),)
    )
    book.store(handin(1), "digest", replace(result(), full=full))
    assert "Your answer fails 1 hidden test." in unfolded(published(book))
    assert "answer == 3" not in published(book)
    assert "answer == 3" in published(book, show_tests=True)


def test_a_page_says_which_of_several_attempts_counts(book):
    first = hand_in(book, 1)
    assert "attempt" not in published(book)
    book.store(replace(handin(1, 2), submitted_at="2027-01-15T23:10:00+00:00"), "new", result())
    assert "attempt 2 of 2, handed in on 15 Jan 2027 at 23:10 UTC. The latest" in published(book)
    rule(book, 1, "pick", attempt=first)
    assert "attempt 1 of 2. The course staff chose it." in published(book)


def test_unmarked_answers_are_said_to_be_so(book):
    hand_in(book, 1)
    assert "counted as 0 for now: “Why”" in published(book)


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (None, "Not graded Nothing was handed in."),
        ("zero", "0 / 7 Nothing was handed in. The course staff set your total to 0: Asked twice"),
        ("excuse", "Excused This homework does not count. Asked twice"),
    ],
)
def test_a_student_with_no_work_has_a_page(book, kind, said):
    (book.folder / "roster.csv").write_text("ID,Name\n007,Student 007\n")
    book.register.remember(read_roster(book.folder / "roster.csv"))
    if kind:
        rule(book, 1, kind, reason="Asked twice")
    assert f"Student 007 {said}" in unfolded(published(book))


@pytest.mark.parametrize(
    ("outcome", "said", "unsaid"),
    [
        (Result("ungradable", "It is a PDF."), "could not be graded: It is a PDF.", "our fault"),
        (Result("fault", "assert secret == 42"), "our fault", "secret"),
    ],
)
def test_work_with_no_score_says_why(book, outcome, said, unsaid):
    book.store(handin(1), "digest", outcome)
    for page in (published(book), unpublished_page(RELEASE, handin(1), outcome)):
        assert said in page
        assert unsaid not in page
        assert 'class="total"' not in page


def test_ungradable_work_shows_the_total_that_staff_gave_it(book):
    override(book, book.store(handin(1), "digest", Result("ungradable", "It is a PDF.")), 5)
    assert "5 / 7" in published(book)


def test_users_text_stays_text(book):
    who = Handin(MARKUP, students=(Student("1", MARKUP),))
    outcome = replace(result(MARKUP), full=report_saying(MARKUP), public=report_saying(MARKUP))
    entry = book.store(who, "digest", outcome)
    mark(book, entry, comment=MARKUP)
    override(book, entry, 1, MARKUP, question="vote")
    override(book, entry, 1, MARKUP)
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(published(book, show_tests=True) + unpublished_page(RELEASE, who, outcome))
    assert "section" in tags
    assert not tags & {"script", "img", "link", "a"}


def test_a_teams_page_has_its_name_and_a_members_own_page_has_theirs_too(book):
    enrol(book, [1, 2], teams={1: "team3", 2: "team3"})
    store(book, "team3")
    assert "feedback team3 · team3.ipynb" in unfolded(published(book))
    rule(book, standings(book)[0].member.id, "zero", alone=True)
    assert "feedback Student 001 · team3 · team3.ipynb" in unfolded(published(book))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**Mass** wins", "<strong>Mass</strong> wins"),
        ("# Mass\n- grams", "<p><b>Mass</b></p><ul>\n<li>grams</li>"),
        ("k|score\n-|-\n1|0.9", "<td>0.9</td>"),
        ("See ![image.png](attachment:image (1).png).", "See (your picture)."),
        ('<img src="data:image/png;base64,AAAA">', "<p>(your picture)</p>"),
        (r"$a*b*c < \{d\}$", r"<code>$a*b*c &lt; \{d\}$</code>"),
        ("[a](https://example.invalid) <b>", "[a](https://example.invalid) &lt;b&gt;"),
        ("```x\n<b>\n```", "<pre>&lt;b&gt;\n</pre>"),
        ("\ue0007\ue000 &#xe000;7&#xe000;", "7 &amp;#xe000;7"),
    ],
)
def test_a_written_answer_is_quoted_with_its_markdown(book, typed, shown):
    mark(book, hand_in(book, 1, typed), 0)
    assert shown in published(book)


def test_an_answer_in_a_code_cell_is_quoted_as_typed(book):
    cells = (Cell("code", ""), Cell("code", "a*b*c <i>"))
    entry = book.store(handin(1), "digest", result("a*b*c <i>"), code=Code(Submission(cells)))
    mark(book, entry, 0)
    assert "<pre>a*b*c &lt;i&gt;</pre>" in published(book)
