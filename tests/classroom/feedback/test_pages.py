from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standings
from pengrade.records import CaseResult, CellError, Handin, QuestionResult, Report, Result, Student
from tests.helpers.gradebooks import RELEASE, hand_in, handin, mark, override, result

MARKUP = '</pre><script>alert(1)</script><img src="x" onerror="alert(1)">'


@pytest.fixture
def book(tmp_path):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        yield book


def published(book, **late):
    return PublishedPages(book).page(standings(book)[0], **late)


def report_saying(words):
    case = CaseResult(words, False, False, words)
    question = QuestionResult("vote", 0, 2, (case, replace(case, passed=True)), repairs=(words,))
    return Report((question,), (CellError(3, 2, words, words, words),) * 2, (words,))


def test_an_unpublished_page_depends_on_the_public_report_alone():
    plain = result()
    other = replace(result("Other", vote=0), full=report_saying("x"), suspicions=("odd",))
    page = unpublished_page(RELEASE, handin(1), other)
    assert page == unpublished_page(RELEASE, handin(1), plain)
    assert "2 of 2</span> public tests passed" in page
    assert not any(secret in page for secret in ("ties", "Grams", "body mass"))


def test_the_root_cause_comes_before_later_errors_and_repairs():
    errors = (CellError(4, 2, "SyntaxError: expected", "def f()", "vote"), CellError(9, 0, "Name"))
    question = QuestionResult("distance", 1, 1, repairs=("Checked with a working vote.",))
    page = unpublished_page(
        RELEASE, handin(1), Result("graded", public=Report((question,), errors))
    )
    order = ["Cell 4, line 2 (vote)", "def f()", "SyntaxError", "Cell 9<", "a working vote"]
    assert sorted(order, key=page.index) == order


def test_a_failed_question_points_to_its_own_error_and_says_a_hint_once():
    cases = (CaseResult("a", False, False, "No answer.", is_hint=True),) * 2
    report = Report((QuestionResult("vote", 0, 2, cases),), (CellError(4, 2, "Oops", "", "vote"),))
    page = unpublished_page(RELEASE, handin(1), Result("graded", public=report))
    assert page.index("Cell 4: Oops") < page.index("No answer.") == page.rindex("No answer.")


def test_a_published_page_has_hidden_results_marks_overrides_and_the_penalty(book):
    entry = hand_in(book, 1, vote=1, suspicions=("Looks for the tests",))
    mark(book, entry, 0, comment="Which units?")
    override(book, entry, 1.5, reason="Unclear prompt", who="ta1", question="vote")
    page = published(book, late_note="One day late: 10% off.", final=4.95)
    for expected in (
        "4.95 / 7",
        "Ties go to the nearest",
        "1.5 / 2",
        "Unclear prompt",
        "body mass dominates <b>+2",
        "Not earned: Names the units",
        "Which units?",
        "One day late",
    ):
        assert expected in page
    assert "Looks for" not in page
    assert "Grams" not in page


def test_unmarked_answers_are_said_to_be_so(book):
    hand_in(book, 1)
    assert "counted as 0 for now: why" in published(book)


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
    book.store(handin(1), "digest", Result("ungradable", "It is a PDF."))
    override(book, 1, 5, reason="Read the PDF", who="ta1")
    assert "5 / 7" in published(book)


def test_users_text_stays_text(book):
    who = Handin(MARKUP, students=(Student("1", MARKUP),))
    outcome = replace(result(MARKUP), full=report_saying(MARKUP), public=report_saying(MARKUP))
    book.store(who, "digest", outcome)
    mark(book, 1, comment=MARKUP)
    override(book, 1, 1, reason=MARKUP, who=MARKUP)
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(published(book) + unpublished_page(RELEASE, who, outcome))
    assert "section" in tags
    assert not tags & {"script", "img", "link", "a"}
