"""Give every cell an id that a later correction of the master will not change."""

import hashlib
import re
from collections.abc import Iterable
from itertools import chain, count

from pengrade.release.master.parts import Piece


class CellIds:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, description: str) -> str:
        stem = re.sub(r"[^A-Za-z0-9_-]", "-", description)[:58]
        candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
        cell_id = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(cell_id)
        return cell_id


def name_pieces(pieces: list[Piece]) -> None:
    """Keep the master's own ids, and name the cells that have none or repeat one."""
    owners: dict[str, Piece] = {}
    for piece in pieces:
        if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", piece.node.id):
            owners.setdefault(piece.node.id, piece)
    ids = CellIds(owners)
    for piece in pieces:
        if owners.get(piece.node.id) is not piece:
            piece.node.id = ids.new(_description(piece))


def _description(piece: Piece) -> str:
    if piece.marker:
        return "marker"
    if piece.block in ("solution", "prompt", "tests"):
        return f"{piece.question}-{piece.block}-{piece.kind}"
    # A position would pass to another cell as soon as one is added above.
    first_line = piece.source.strip().partition("\n")[0]
    digest = hashlib.sha256(first_line.encode()).hexdigest()[:8]
    return f"{piece.question or piece.kind}-{digest}"
