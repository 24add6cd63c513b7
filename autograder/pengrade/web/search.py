"""Find students by whatever a TA knows of them, and guess whose a file is."""

import heapq
import re
import unicodedata
from collections.abc import Sequence

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import Standing

MOST_CANDIDATES = 6

# Letters that Unicode does not take apart, and the apostrophes that file names drop.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "’": ""}
)
_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Without capitals or accents, so that "Jose" finds "José"."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN)
    return text.lower().replace("'", "")


def found(book: Gradebook, rows: Sequence[Standing], search: str) -> list[Standing]:
    """Those who have every word in a name, id, login, email, group or any attempt's file name."""
    words = plain(search).replace(",", " ").split()
    if not words:
        return list(rows)
    files = dict(
        book.database.run(
            "SELECT student, group_concat(file, ' ') FROM owners"
            " JOIN submissions ON id = submission GROUP BY student"
        )
    )
    known = ((row, plain(f"{_known_as(row)} {files.get(row.member.id, '')}")) for row in rows)
    return [row for row, text in known if all(word in text for word in words)]


def candidates(
    book: Gradebook, rows: Sequence[Standing], row: Standing, search: str = ""
) -> list[Standing]:
    """Whose `row`'s work may be, or with no work, which unmatched files may be theirs.

    Students with no work come first, and then those whose names are most like the file's.
    """
    if row.entry:
        has_roster = book.has_roster
        others = [each for each in rows if each.member.listed or not has_roster]
    else:
        others = [each for each in rows if each.entry and not each.member.listed]
    words = re.findall(r"[^\W_]+", plain(_known_as(row))[:300])
    pieces = {word[at : at + 3] for word in words for at in range(max(1, len(word) - 2))}

    def rank(other: Standing) -> tuple[bool, bool, int]:
        text = plain(_on_roster(other) if other.member.listed else _known_as(other))
        likeness = sum(piece in text for piece in pieces)
        return other.member.id == row.member.id, bool(other.entry), -likeness

    others = found(book, others, search)
    missing = [each for each in others if not each.entry]
    enough = len(missing) >= MOST_CANDIDATES
    return heapq.nsmallest(MOST_CANDIDATES, missing if enough else others, key=rank)


def ids_text(row: Standing) -> str:
    """What tells a student from a namesake."""
    member = row.member
    keys = dict.fromkeys([*member.keys, member.student.email, member.particulars.group])
    return " · ".join(key for key in keys if key and key != member.name)


def _on_roster(row: Standing) -> str:
    member = row.member
    return " ".join([member.name, member.student.email, member.particulars.group, *member.keys])


def _known_as(row: Standing) -> str:
    if row.entry is None:
        return _on_roster(row)
    handin = row.entry.handin
    # A team's hand-in names the others too.
    named = handin.students[:1] if len(handin.students) == 1 else ()
    return " ".join([_on_roster(row), handin.file, *(f"{s.name} {s.id} {s.email}" for s in named)])
