"""A student's feedback page: one HTML file with no script, which loads nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from pengrade.classroom.feedback import text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.points import autograded_possible, points_text
from pengrade.records import Handin, Release, Result

_templates = Environment(
    loader=PackageLoader("pengrade.classroom.feedback"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["points"] = points_text
_templates.globals["text"] = text


def unpublished_page(release: Release, handin: Handin, result: Result) -> str:
    """The default page. Its template is handed the public report and nothing else of the result."""
    return _templates.get_template("unpublished.html").render(
        homework=release.name,
        handin=handin,
        ungraded=result.status != "graded" and text.ungraded_text(result),
        report=result.public,
        written=[question.name for question in release.written],
    )


class PublishedPages:
    """The pages of --show-hidden: every test, the scores, marks, comments and overrides."""

    def __init__(self, book: Gradebook, *, show_tests: bool = False) -> None:
        self._book = book
        self._questions = {question.name: question for question in book.release.written}
        self._rubrics = {name: rubric(book.database, name) for name in self._questions}

    def page(self, standing: Standing, late_note: str = "", final: float | None = None) -> str:
        """`late_note` is a sentence on the late penalty, and `final` the total after it."""
        release = self._book.release
        result = self._book.result(standing.entry.id)
        return _templates.get_template("published.html").render(
            homework=release.name,
            handin=standing.entry.handin,
            ungraded=standing.total is None and text.ungraded_text(result),
            report=result.full,
            standing=standing,
            total=standing.total if final is None else final,
            possible=total_possible(release),
            autograded_possible=autograded_possible(release),
            late_note=late_note,
            questions=self._questions,
            rubrics=self._rubrics,
            answers={answer.question: answer.text for answer in result.written},
        )
