"""Choose the copy to grade, and say why each other was left out."""

import json
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from pengrade.classroom.intake.copies import Copy, name_rank
from pengrade.errors import UngradableError
from pengrade.records import handout_cells


class Damaged(NamedTuple):
    """A file with a notebook's name that cannot be read as one."""

    path: PurePosixPath
    cause: str
    # Empty if it is too large, or its bytes cannot be had.
    data: bytes


def choose(copies: Sequence[Copy]) -> Copy:
    """The best of these different copies. Raises `UngradableError` for a real tie."""
    if len(copies) == 1:
        return copies[0]
    ranked = sorted(copies, key=_likelihood, reverse=True)
    if ranked[0].why_foreign:
        names = ", ".join(str(copy.path) for copy in copies[:5])
        raise UngradableError(f"None of {names} is this homework. {ranked[0].why_foreign}")
    worked = [copy for copy in ranked if copy.answered]
    for copy in worked:
        if all(other.work == copy.work or _beats(copy, other) for other in worked):
            return copy
    if not worked:
        return ranked[0]
    first = worked[0]
    second = next(each for each in worked if each.work != first.work and not _beats(first, each))
    raise UngradableError(
        f"There are two different worked copies, {label(first, second)} and "
        f"{label(second, first)}. Keep only the one to grade."
    )


def displaces(script: Copy, notebooks: Sequence[Copy]) -> bool:
    """A notebook has the saved outputs, so a script counts only for work that none of them has."""
    return all(each.why_foreign or _outdoes(script, each) for each in notebooks)


def why_left_out(other: Copy, chosen: Copy) -> str:
    if other.why_foreign:
        return "is not this homework"
    if not other.answered:
        return "has no answers"
    if other.work == chosen.work:
        return "has the same answers"
    return "has fewer answers" if other.answered < chosen.answered else "looks like a spare copy"


def label(copy: Copy, other: Copy) -> str:
    """Its path, with its zip if the other has that path too."""
    in_zip = copy.path == other.path and copy.archives
    return f"{copy.path} in {copy.archives[-1].name}" if in_zip else str(copy.path)


def may_be_the_work(damaged: Damaged, chosen: Copy) -> bool:
    """Whether grading the readable copy might pass over the one that the student meant."""
    release = chosen.homework.release
    rank = name_rank(damaged.path, release)
    if not chosen.answered:
        return rank >= 0 or _mentions_homework(damaged, chosen)
    if chosen.is_script:
        # A plain script may be a module that the damaged notebook imports.
        return not chosen.has_handouts_cells and rank >= 0
    if rank == chosen.name_rank != 1:
        return _mentions_homework(damaged, chosen)
    return rank >= chosen.name_rank


def _mentions_homework(damaged: Damaged, chosen: Copy) -> bool:
    release = chosen.homework.release
    titles = [cell.handout.source.strip().partition("\n")[0] for cell in handout_cells(release)[:3]]
    checks = [f'check("{question.name}")' for question in release.questions]
    signs = [release.name, *checks, *(title for title in titles if title.startswith("#"))]
    encoded = (json.dumps(sign, ensure_ascii=False)[1:-1].encode() for sign in signs)
    return not damaged.data or any(sign in damaged.data for sign in encoded)


def _likelihood(copy: Copy) -> tuple[int, ...]:
    # Of copies that are otherwise alike, the largest has the saved figures.
    ours = not copy.why_foreign
    return ours, copy.answered, copy.has_handouts_cells, copy.name_rank, len(copy.data)


def _beats(first: Copy, second: Copy) -> bool:
    """It has far more of the work, or else some sign is for it and none is against."""
    if _outdoes(first, second) or _outdoes(second, first):
        return _outdoes(first, second)
    signs = [
        first.answered - second.answered,
        first.has_handouts_cells - second.has_handouts_cells,
        first.name_rank - second.name_rank,
    ]
    if first.exported_at and second.exported_at:
        signs.append(
            (first.exported_at > second.exported_at) - (first.exported_at < second.exported_at)
        )
    return max(signs) > 0 and min(signs) >= 0


def _outdoes(first: Copy, second: Copy) -> bool:
    goes_further = first.answered > second.answered and set(second.work) <= set(first.work)
    return goes_further or first.answered > 2 * second.answered
