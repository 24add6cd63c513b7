"""Say in words how a replay differed from the notebook as written."""

from collections.abc import Collection, Sequence

from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Run

AT_END = "Your answer was only complete further down, so it was checked after the last cell."


def describe_repairs(
    layout: Layout, used: Sequence[Run], failed: Collection[str]
) -> tuple[str, ...]:
    """`used` holds the code that bears on a question's check."""
    sentences = []
    replaced = [*dict.fromkeys(r.question for r in used if r.author == "stand-in" and r.question)]
    if names := [name for name in replaced if name in failed]:
        sentences.append(
            f"This builds on {_listed(names)}, which did not pass. It was checked with a "
            "correct version in place, so that one mistake costs points only once."
        )
    if names := [name for name in replaced if name not in failed]:
        sentences.append(f"It was checked with the instructor's version of {_listed(names)}.")
    intact = {cell.slot for cell in layout.cells if cell.unchanged and cell.cell.kind == "code"}
    if {run.slot for run in used if run.author == "handout"} - intact - {None}:
        sentences.append("Supplied cells that had been changed or deleted were put back.")
    sentences += [
        f"Cell {run.cell + 1} is a text cell, but was run as code."
        for run in used
        if run.author == "student" and run.cell is not None
        if layout.cells[run.cell].cell.kind != "code"
    ]
    return tuple(dict.fromkeys(sentences)) or (
        "Your answer was run in its place in the handout, with the helpers that it needs and "
        "without other cells that had got in its way.",
    )


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
