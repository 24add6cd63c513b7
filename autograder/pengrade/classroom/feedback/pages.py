"""A student's feedback page: one HTML file with no script, which loads nothing."""

from datetime import datetime

from pengrade.classroom.feedback import text
from pengrade.classroom.feedback.answers import quoted
from pengrade.classroom.feedback.arithmetic import arithmetic, moment_text
from pengrade.classroom.feedback.findings import Disclosure
from pengrade.classroom.feedback.markup import templates
from pengrade.classroom.feedback.outline import outline
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import ATTEMPT
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.notebooks.titles import question_titles
from pengrade.records import Handin, Release, Report, Result, StockRelease

_TIE = (
    "Nothing says which of your files is the latest. The course staff will decide which one counts."
)


def unpublished_page(
    release: Release, handin: Handin, result: Result, *, embedded: bool = False
) -> str:
    """The default page. Of the tests' results, it is made from the public report alone."""
    report = result.public
    lost = [q.name for q in report.questions if not (q.answered and all(c.passed for c in q.cases))]
    parts = outline(release, report, lost, "errors")
    held = {question for hold in report.holds for question in hold.questions}
    empty = {each.question for each in result.written if each.state == "untouched"} - held
    unanswered = [q.name for q in release.questions if q.name in {*empty, *parts.unanswered}]
    rest = [each for each in report.questions if each.name not in lost]
    return templates.get_template("unpublished.html").render(
        embedded=embedded,
        homework=release.name,
        titles=question_titles(release),
        byline=[handin.display_name, handin.file],
        ungraded=result.status != "graded" and text.ungraded_text(result),
        report=report,
        outline=parts,
        is_stock=isinstance(release, StockRelease),
        unanswered=unanswered,
        passed=[each.name for each in rest if each.cases],
        untested=[each.name for each in rest if not each.cases],
        written=[each.question for each in result.written if each.question not in empty],
    )


class PublishedPages:
    """The pages of --show-hidden: hidden tests' verdicts and hints, marks, and the total.

    With `show_tests`, a failure also has the test's code and the values that it expected.
    """

    def __init__(self, book: Gradebook, show_tests: bool = False) -> None:
        self._book, self._titles = book, question_titles(book.release)
        self._disclosure: Disclosure = "tests" if show_tests else "errors"
        self._rubrics = {q.name: rubric(book.database, q.name) for q in book.release.written}

    def page(self, standing: Standing, *, embedded: bool = False) -> str:
        release, entry = self._book.release, standing.entry
        result = self._book.result(entry.id) if entry else Result("graded")
        ungraded = self._why_ungraded(standing, result)
        report = Report() if ungraded else result.full
        worth = {question.name: question.points for question in release.autograded}
        scores = {} if ungraded else standing.scores
        lost = [name for name, score in scores.items() if score < worth[name]]
        parts = outline(release, report, lost, self._disclosure)
        written = {} if ungraded else {each.question: each for each in standing.written}
        submission = self._book.submission(entry.id) if entry and written else None
        cells = submission.cells if submission else ()
        short, well_written, unanswered = [], [], []
        for question in release.questions:
            name, answer = question.name, written.get(question.name)
            if name in parts.unanswered:
                unanswered.append((name, scores[name], question.points))
            if answer is None or answer.points is None:
                continue
            if answer.points >= question.manual_points:
                well_written.append(answer)
            elif answer.state == "untouched" and not answer.mark:
                unanswered.append((name, answer.points, question.manual_points))
            else:
                short.append(name)
        return templates.get_template("published.html").render(
            embedded=embedded,
            homework=release.name,
            titles=self._titles,
            byline=self._byline(standing),
            attempt=self._attempt(standing),
            ungraded=ungraded,
            report=report,
            outline=parts,
            standing=standing,
            possible=total_possible(release),
            lines=arithmetic(self._book, standing),
            questions=release.questions,
            tested={each.name: each.score for each in report.questions},
            in_full=[name for name in scores if name not in lost],
            unanswered=unanswered,
            written=written,
            short=short,
            well_written=well_written,
            answers={answer.question: quoted(answer, cells) for answer in result.written},
            rubrics=self._rubrics,
        )

    def _byline(self, standing: Standing) -> list[str]:
        """A team shares one page, so it names a member only if their score is their own."""
        name, entry = standing.member.name, standing.entry
        if entry is None:
            return [name]
        if len(self._book.members(entry=entry.id)) == 1:
            return [name, entry.handin.file]
        scores = filter(None, (standing.override, *standing.overrides.values()))
        is_own = any(each.personal for each in scores)
        return [name if is_own else "", entry.handin.display_name, entry.handin.file]

    def _why_ungraded(self, standing: Standing, result: Result) -> str:
        if standing.total is not None or standing.excused:
            return ""
        if standing.entry is None:
            return "Nothing was handed in."
        return _TIE if standing.member.doubt == "tie" else text.ungraded_text(result)

    def _attempt(self, standing: Standing) -> str:
        """Which one this is, where there are several."""
        if standing.entry is None or standing.member.attempts < 2:
            return ""
        ids = [each.id for each in self._book.attempts(standing.member.id) if not each.withdrawn]
        pick, time = standing.decisions.get(ATTEMPT), standing.entry.handin.submitted_at
        picked = pick and pick.attempt == standing.entry.id
        return (
            f"This is attempt {ids.index(standing.entry.id) + 1} of {len(ids)}"
            + (f", handed in on {moment_text(datetime.fromisoformat(time))}" if time else "")
            + (". The course staff chose it." if picked else ". The latest one counts.")
        )
