"""The rules for taking a student's file."""

import re
from dataclasses import replace

from pengrade.classroom.feedback.arithmetic import moment_text
from pengrade.classroom.site import receipts
from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.site.receipts import Receipt
from pengrade.errors import PengradeError
from pengrade.system.terminal import counted

# A wrong file should not cost a day's last attempt, but each one takes room on the disk.
FREE_WRONG_FILES = 10
# For each student and homework. Past it they can still hand in a notebook without its outputs.
QUOTA_BYTES = 300 * 2**20
SMALL_BYTES = 2**19
_NAME_BYTES = 120


class RefusedError(PengradeError):
    """The rules do not allow it. Nothing was kept, and nothing was used up."""


class EmptyError(RefusedError):
    pass


class UsedUpError(RefusedError):
    """It will be allowed again tomorrow."""


class LateError(RefusedError):
    """It would cost more than the student has agreed to."""


def hand_in(work: Coursework, name: str, content: bytes, agreed_days: int | None = None) -> Receipt:
    """`agreed_days` is how late they know it to be, where they can be asked."""
    with work.store.transaction():
        # Read afresh, now that no other hand-in and no publication can come between.
        work = replace(work)
        if why := why_shut(work):
            raise RefusedError(why)
        if not content:
            raise EmptyError("No file came, or it was empty. Save your notebook, and try again.")
        if not attempts_left(work):
            raise UsedUpError(why_used_up(work))
        _require_room(work, len(content))
        if agreed_days is not None and days_to_agree(work) > agreed_days:
            raise LateError(
                "This file has not been handed in, since it is late and would replace earlier "
                "work. Tick the box to hand it in all the same."
            )
        suffix = ".zip" if content.startswith(b"PK") else ".ipynb"
        file = safe_name(name) or work.homework.name + suffix
        at = work.at.astimezone(work.zone)
        return receipts.add(work.store, work.homework.name, work.account, file, content, at)


def why_shut(work: Coursework) -> str:
    """Empty while it takes work."""
    name, opens = work.homework.name, work.homework.opens
    if opens and not work.has_opened:
        return f"{name} is not open yet. It opens on {moment_text(opens)}."
    if not work.is_released:
        return f"{name} is not open yet. The course staff have not released it."
    if work.published:
        return f"The results of {name} are published, so it takes no more work."
    if work.closes and work.has_closed:
        return f"{name} closed on {moment_text(work.closes)}, and takes no more work."
    return ""


def lacking(work: Coursework, receipt: Receipt) -> tuple[str, ...]:
    """The files that a bare notebook came without. What a zip lacks, only its grading tells."""
    return work.files_to_hand_in if receipt.file.lower().endswith(".ipynb") else ()


def why_used_up(work: Coursework) -> str:
    limit = counted(work.homework.handins.attempts_per_day, "attempt")
    return (
        f"You have reached the limit of {limit} a day. "
        f"The next is possible on {moment_text(work.tomorrow)}."
    )


def attempts_left(work: Coursework) -> int:
    """Today. A fault of ours uses none."""
    start = work.today
    states = [each.status for each in work.attempts if each.receipt and each.receipt.at >= start]
    free = states.count("fault") + min(states.count("ungradable"), FREE_WRONG_FILES)
    return max(0, work.homework.handins.attempts_per_day - len(states) + free)


def days_to_agree(work: Coursework) -> int:
    """How late a hand-in would be now, if it would replace work that costs less. Otherwise 0."""
    if not work.clock.penalises or not work.in_force or work.is_picked:
        return 0
    days = work.lateness_now.charged_days
    return days if days > work.lateness_so_far.charged_days else 0


def _require_room(work: Coursework, size: int) -> None:
    if size <= SMALL_BYTES:
        return
    if receipts.stored_bytes(work.store, work.account, work.homework.name) + size > QUOTA_BYTES:
        raise RefusedError(
            f"This file has not been handed in, since yours for {work.homework.name} would come "
            f"to over the limit of {QUOTA_BYTES >> 20} MB. One of up to {SMALL_BYTES >> 10} KB is "
            "still taken: clear the notebook's outputs, save it, and hand it in again."
        )


def safe_name(given: str) -> str:
    """Its last part, fit to show and to save under."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1]))
    return name.encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ")
