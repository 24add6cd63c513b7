"""Find students by whatever a TA knows of them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import Standing

# Letters that Unicode does not take apart, and the apostrophes that file names drop.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "’": ""}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def plain(text: str) -> str:
    """Without capitals or accents, so that "Jose" finds "José"."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN)
    return text.lower().replace("'", "")


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def found(book: Gradebook, rows: Sequence[Standing], typed: str) -> list[tuple[int, Standing]]:
    """Those who have every word in a name, id, login, email, group or any attempt's file name.

    Each comes with their `distance`.
    """
    words = plain(typed).replace(",", " ").split()
    if not words:
        return [(0, row) for row in rows]
    files = dict(
        book.database.run(
            "SELECT student, group_concat(file, ' ') FROM owners"
            " JOIN submissions ON id = submission GROUP BY student"
        )
    )
    known = ((row, plain(f"{known_as(row)} {files.get(row.member.id, '')}")) for row in rows)
    return [
        (distance(typed, [*own_names(row), row.member.particulars.group, *_named(row)]), row)
        for row, text in known
        if all(word in text for word in words)
    ]


def distance(typed: str, names: Iterable[str]) -> int:
    """0 if it is one of the names, 1 whole words of one, 2 starts of words of one, or else 3."""
    wanted, least = words_of(typed), 3
    for name in names:
        words = words_of(name)
        if all(any(word.startswith(each) for word in words) for each in wanted):
            is_whole = set(wanted) <= set(words)
            least = min(least, 2 - is_whole - (is_whole and len(wanted) == len(words)))
    return least


def ids_text(row: Standing) -> str:
    """What tells a student from a namesake."""
    member = row.member
    keys = dict.fromkeys([*member.keys, member.student.email, member.particulars.group])
    return " · ".join(key for key in keys if key and key != member.name)


def own_names(row: Standing) -> list[str]:
    return [row.member.name, row.member.student.email, *row.member.keys]


def on_roster(row: Standing) -> str:
    return " ".join([*own_names(row), row.member.particulars.group])


def known_as(row: Standing) -> str:
    return " ".join([on_roster(row), *_named(row)])


def _named(row: Standing) -> list[str]:
    """What the hand-in calls itself and its student. A team's names the others too."""
    if row.entry is None:
        return []
    handin = row.entry.handin
    named = handin.students if len(handin.students) == 1 else ()
    return [handin.file, *(each for s in named for each in (s.name, s.id, s.email))]
