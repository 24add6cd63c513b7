"""Similar work: the ranked pairs and groups, one pair side by side, and its evidence to keep."""

from pathlib import Path

from flask import Blueprint, Response, abort, request

from pengrade.classroom.copies.pairs import Comparison, groups, members
from pengrade.classroom.copies.side_by_side import exhibits
from pengrade.classroom.copies.verdicts import Case, Kind, cases, file_verdict
from pengrade.classroom.gradebook.database import now
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.notebooks.titles import question_titles
from pengrade.records import Record
from pengrade.web.visit import Words, gradebook, marker, page, sent

routes = Blueprint("copies", __name__)

PAGE_ROWS = 50
_STYLES = Path(__file__).parent / "static" / "copies.css"


class _Sent(Record, frozen=True):
    kind: Kind
    version: Words
    note: Words = ""


@routes.get("/similar")
def ranking() -> bytes:
    found, listed = _cases()
    gathered = groups(case.pair for case in listed.values() if case.stands)
    rings = [members(each) for each in gathered if each[1:]]
    rows = list(listed.values())
    if 0 < (ring := request.args.get("group", 0, type=int)) <= len(rings):
        keys = {side.key for side in rings[ring - 1]}
        rows = [case for case in rows if {case.pair.first.key, case.pair.second.key} <= keys]
    if "decided" in request.args:
        rows = [case for case in rows if case.verdict]
    start = max(0, request.args.get("start", 0, type=int))
    return page(
        "copies.html",
        found=found,
        rings=rings,
        waiting=sum(c.stands and (c.is_changed or not c.verdict) for c in listed.values()),
        rows=rows[start : start + PAGE_ROWS],
        count=len(rows),
        start=start,
        step=PAGE_ROWS,
        titles=question_titles(gradebook().release),
    )


@routes.get("/similar/<key>")
def show(key: str) -> bytes:
    return _pair_page("copies_pair.html", key)


@routes.get("/similar/<key>/evidence")
def evidence(key: str) -> Response:
    html = _pair_page("copies_evidence.html", key, styles=_STYLES.read_text(), saved_at=now())
    saving = {"Content-Disposition": f'attachment; filename="evidence-{key}.html"'}
    return Response(html, headers=saving, mimetype="text/html")


@routes.post("/similar/<key>")
def decide(key: str) -> dict[str, object]:
    database, wanted, (found, _) = gradebook().database, sent(_Sent), _cases()
    with database.transaction():
        case = cases(database, found).get(key)
        if case is None or case.version != wanted.version:
            raise ConflictError(
                "This pair changed while you were reading: somebody decided, or work came in. "
                "Copy your note, and load the page again."
            )
        file_verdict(database, case.pair, wanted.kind, wanted.note, marker())
    return {}


def _cases() -> tuple[Comparison, dict[str, Case]]:
    # NumPy and SciPy are slow to import, and no other page needs them.
    from pengrade.classroom.copies.compare import comparison

    found = comparison(gradebook())
    return found, cases(gradebook().database, found)


def _pair_page(template: str, key: str, **values: object) -> bytes:
    """With ?verdict=, it has the work that the verdict was given on."""
    found, listed = _cases()
    case = listed.get(key) or abort(404, "There is no such pair. The work may have changed.")
    asked = request.args.get("verdict", type=int)
    pair = next((each.pair for each in case.history if each.id == asked), case.pair)
    keys = [*listed, None]
    return page(
        template,
        case=case,
        pair=pair,
        bar=found.bar,
        exhibits=exhibits(gradebook(), pair, found.inferred),
        following=keys[keys.index(key) + 1],
        titles=question_titles(gradebook().release),
        **values,
    )
