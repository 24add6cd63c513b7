"""Every LMS that pengrade knows, and which of them named the files in a folder."""

from dataclasses import replace

from pengrade.classroom.lms.blackboard import Blackboard
from pengrade.classroom.lms.brightspace import Brightspace
from pengrade.classroom.lms.canvas import Canvas
from pengrade.classroom.lms.gradescope import Gradescope
from pengrade.classroom.lms.moodle import Moodle
from pengrade.classroom.lms.source import Listing, Lms, Reading, Source
from pengrade.errors import PengradeError

PLAIN_FOLDER = "folder"

# Canvas's names come after the others', since theirs may fit its loose form too.
SOURCE_BY_NAME: dict[str, Source] = {
    each.name: each for each in (Brightspace(), Blackboard(), Moodle(), Canvas(), Gradescope())
}
# Gradescope takes no upload of grades.
LMS_BY_NAME = {name: each for name, each in SOURCE_BY_NAME.items() if isinstance(each, Lms)}


def sources_for(kind: str | None) -> list[Source]:
    """Those that a download may be from, given the value of `--from`."""
    if kind not in (None, PLAIN_FOLDER, *SOURCE_BY_NAME):
        kinds = ", ".join(sorted([*SOURCE_BY_NAME, PLAIN_FOLDER]))
        raise PengradeError(f"--from takes one of {kinds}, and not {kind}.")
    return [each for name, each in SOURCE_BY_NAME.items() if kind in (None, name)]


def read_names(listing: Listing, sources: list[Source]) -> Reading:
    """A student chooses the end of a name, so the LMS that explains the most names goes first."""
    readings = {source: source.read_names(listing) for source in sources}
    explained = {source: {*each.named, *each.paperwork} for source, each in readings.items()}
    best = max(explained, key=lambda source: len(explained[source]), default=None)
    if best is None or not explained[best]:
        return Reading()
    names, work = (set(each) - explained[best] for each in (listing.names, listing.work))
    others = [source for source in sources if source is not best]
    first, rest = readings[best], read_names(replace(listing, names=names, work=work), others)
    return Reading(
        first.named | rest.named, {*first.paperwork, *rest.paperwork}, first.doubt or rest.doubt
    )
