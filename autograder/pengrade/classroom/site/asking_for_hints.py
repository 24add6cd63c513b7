"""Who may see the hidden tests' hints on an attempt, and how often."""

from dataclasses import replace
from datetime import UTC

from pengrade.classroom.feedback.arithmetic import moment_text
from pengrade.classroom.feedback.hints import hidden_hints
from pengrade.classroom.site.coursework import Attempt, Coursework
from pengrade.classroom.site.handing_in import RefusedError, UsedUpError
from pengrade.classroom.site.handouts import helper_source


def gives_hints(work: Coursework) -> bool:
    keys = work.homework.handins
    return keys.feedback == "hints" and keys.hints_per_day > 0 and not work.published


def hints_left(work: Coursework) -> int:
    [(used,)] = work.store.run(
        "SELECT count(*) FROM hints WHERE account = ? AND homework = ? AND at >= ?",
        *(work.account.key, work.homework.name, work.today.astimezone(UTC).isoformat()),
    )
    return max(0, work.homework.handins.hints_per_day - int(used))


def ask_for_hints(work: Coursework, attempt: Attempt) -> None:
    """It costs the same when there are none, or a refund would tell that the tests passed."""
    with work.store.transaction():
        work = replace(work)
        if not (gives_hints(work) and work.is_visible):
            raise RefusedError(f"{work.homework.name} gives no hints from its hidden tests.")
        if attempt.status != "graded":
            raise RefusedError("This attempt has not been graded, so it has no hints.")
        if _has_asked(work, attempt):
            return
        if not hints_left(work):
            raise UsedUpError(
                f"You have used today's hints. You can ask again on {moment_text(work.tomorrow)}."
            )
        work.store.insert(
            "hints",
            account=work.account.key,
            homework=work.homework.name,
            attempt=attempt.key,
            at=work.at.astimezone(UTC).isoformat(),
        )


def hints_on(work: Coursework, attempt: Attempt) -> dict[str, str] | None:
    """By question. None unless they have asked."""
    if work.book and attempt.entry and gives_hints(work) and _has_asked(work, attempt):
        full = work.book.result(attempt.entry.id).full
        return hidden_hints(work.book.release, full, helper_source(work.homework))
    return None


def _has_asked(work: Coursework, attempt: Attempt) -> bool:
    query = "SELECT 1 FROM hints WHERE account = ? AND homework = ? AND attempt = ?"
    return bool(work.store.run(query, work.account.key, work.homework.name, attempt.key))
