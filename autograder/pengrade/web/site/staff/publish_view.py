"""Publishing a homework's results, which only an instructor may do."""

from flask import Blueprint

from pengrade.classroom.export.publishing import cautions
from pengrade.classroom.export.readiness import check_graded
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.site.publishing import Level, publication, publish
from pengrade.errors import PengradeError
from pengrade.records import Record
from pengrade.web.site.access import INSTRUCTORS, open_to
from pengrade.web.site.staff.visit import PREFIX, homework, state_of
from pengrade.web.site.visit import moment, store
from pengrade.web.visit import Words, gradebook, marker, page, sent

routes = Blueprint("publish", __name__, url_prefix=f"{PREFIX}/publish")


class _Sent(Record, frozen=True):
    level: Level
    # The kinds of caution that the instructor saw and went past, with spaces between.
    despite: Words = ""


@routes.get("")
def show() -> bytes:
    here = homework()
    try:
        found, refusal = _cautions(), ""
    except PengradeError as error:
        found, refusal = {}, str(error)
    return page(
        "site/staff/publish.html",
        state=state_of(here),
        publication=publication(store(), here.name),
        cautions=found,
        refusal=refusal,
    )


@routes.post("")
@open_to(INSTRUCTORS)
def change() -> dict[str, str]:
    here, wanted = homework(), sent(_Sent)
    if not wanted.level:
        publish(store(), here.name, "", marker())
        return {}
    try:
        found = _cautions()
        if unseen := [words for kind, words in found.items() if kind not in wanted.despite.split()]:
            raise PengradeError("\n".join([*unseen, "Reload the page to go ahead all the same."]))
        # No receipt can come between this check and the publication.
        with store().transaction():
            check_graded(gradebook())
            publish(store(), here.name, wanted.level, marker())
    except PengradeError as error:
        raise ConflictError(f"Nothing was published. {error}") from error
    return {}


def _cautions() -> dict[str, str]:
    """Once results are published, hand-ins have ended, whatever the dates say."""
    here = homework()
    moot = ("due", "closes") if publication(store(), here.name).level else ()
    found = cautions(here, gradebook(), moment())
    return {kind: words for kind, words in found.items() if kind not in moot}
