"""A plain CSV: a row for each student, with every part of the total and every decision."""

from collections.abc import Sequence

from pengrade.classroom.lms.grades import Upload
from pengrade.classroom.standing.sentences import decisions_text, no_score_text
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.points import points_text
from pengrade.records import Release

_SUMS = ["autograded", "written", "override", "days_late", "late_penalty", "total"]


def plain_upload(rows: Sequence[Standing], release: Release, *, has_roster: bool) -> Upload:
    autograded = [question.name for question in release.autograded]
    written = [question.name for question in release.written]
    # A question may have both tests and a written part.
    questions = autograded + [
        f"{name} (written)" if name in autograded else name for name in written
    ]
    upload = Upload(
        rows=[["id", "name", "email", "file", *questions, *_SUMS, "possible", "status"]]
    )
    possible = points_text(total_possible(release))
    for row in rows:
        student, file = row.member.student, row.entry.handin.file if row.entry else ""
        cells = [
            "" if each is None else points_text(each) for each in _points(row, autograded, written)
        ]
        status = status_text(row, has_roster=has_roster)
        upload.rows.append(
            [student.id, student.name, student.email, file, *cells, possible, status]
        )
        upload.count += row.total is not None
        if row.total is None and row.entry and not row.excused:
            upload.left_out.append(f"{row.label}: no score. {no_score_text(row)}")
    if any(row.late.slip_days for row in rows):
        for line, days in zip(
            upload.rows, ["slip_days", *(str(r.late.slip_days) for r in rows)], strict=True
        ):
            line.append(days)
    return upload


def status_text(row: Standing, *, has_roster: bool) -> str:
    """What the total still waits for, and what people decided. With neither, it is "Completed"."""
    unmarked = ", ".join(row.unmarked)
    parts = [row.held_status, unmarked and f"Unmarked, counted as 0: {unmarked}"]
    parts += [f"Changed since marked: {', '.join(row.stale)}"] if row.stale else []
    if row.total is None and not row.excused:
        parts = [f"No score: {no_score_text(row)}" if row.entry else "Missing"]
    status = "; ".join(filter(None, [*parts, decisions_text(row)])) or "Completed"
    return status + "; matches nobody on the roster" * (has_roster and not row.member.listed)


def _points(row: Standing, autograded: list[str], written: list[str]) -> list[float | None]:
    scored, late = row.total is not None, row.late
    marks = {answer.question: answer.points for answer in row.written}
    return [
        *map(row.scores.get, autograded),
        *map(marks.get, written),
        row.autograded,
        None if row.autograded is None else row.written_points,
        row.override.points if row.override else None,
        late.days - late.extension_days if scored else None,
        late.penalty if scored else None,
        row.total,
    ]
