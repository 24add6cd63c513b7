"""Give each person on a roster their row in the gradebook, which outlasts the roster."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import msgspec

from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.gradebook.entries import Particulars
from pengrade.classroom.lms.directory import id_key, name_words
from pengrade.classroom.lms.people import Person, Roster
from pengrade.records import Student

decode_particulars = msgspec.json.Decoder(Particulars).decode

# Begins the key of a student who is known from a hand-in alone.
UNLISTED = "hand-in:"

_Known = tuple[str, Particulars]


def enrol(database: Database, roster: Roster) -> dict[Person, int]:
    """Each person's student id."""
    rows = database.run("SELECT id, key, particulars FROM students")
    known = {number: (key, decode_particulars(text)) for number, key, text in rows}
    new = {person: (_key(roster, person), _particulars(person)) for person in roster.people}
    ids: dict[Person, int] = {}
    for signs in _SIGNS:
        _recognise(ids, new, known, signs)
    # Where a list of another kind has no id in common with this one, a name of their own will do.
    others = (f"{roster.lms}:", UNLISTED)
    elsewhere = {number: each for number, each in known.items() if not each[0].startswith(others)}
    if not elsewhere.keys() & ids.values():
        _recognise(ids, new, elsewhere, lambda _, particulars: filter(None, [_name(particulars)]))
    for person, (key, particulars) in new.items():
        if person in ids:
            particulars = _completed(particulars, known[ids[person]][1])
        else:
            ids[person] = database.insert("students", key=key, particulars="")
        database.run(
            "UPDATE students SET key = ?, particulars = ? WHERE id = ?",
            *(key, as_json(particulars), ids[person]),
        )
    return ids


def _key(roster: Roster, person: Person) -> str:
    return f"{roster.lms}:{id_key(person.student.key or person.file)}"


def _particulars(person: Person) -> Particulars:
    aliases = (*person.ids, person.email, person.file)
    return Particulars(person.student, tuple(filter(None, aliases)), person.group)


def _completed(new: Particulars, old: Particulars) -> Particulars:
    """With what an earlier roster knew and this one does not say."""
    student = Student(
        new.student.id, new.student.name or old.student.name, new.student.email or old.student.email
    )
    aliases = tuple(dict.fromkeys(new.aliases + old.aliases))
    return Particulars(student, aliases, new.group or old.group)


def _aliases(_: str, particulars: Particulars) -> Iterable[object]:
    return map(id_key, particulars.aliases)


def _name(particulars: Particulars) -> frozenset[str]:
    return frozenset(name_words(particulars.student.name))


def _id_with_name(_: str, particulars: Particulars) -> Iterable[object]:
    """An LMS's number may be someone else's in another list, so the name must agree too."""
    name = _name(particulars)
    keys = (particulars.student.id, *particulars.aliases)
    return ((id_key(key), name) for key in keys if key)


# What shows that two rows are one person, the surest first.
_SIGNS: tuple[Callable[[str, Particulars], Iterable[object]], ...] = (
    lambda key, _: [key],
    _id_with_name,
    _aliases,
)


def _recognise(
    ids: dict[Person, int],
    new: dict[Person, _Known],
    known: dict[int, _Known],
    signs: Callable[[str, Particulars], Iterable[object]],
) -> None:
    holders = defaultdict(set)
    for number in known.keys() - ids.values():
        for sign in signs(*known[number]):
            holders[sign].add(number)
    claims = defaultdict(list)
    for person in new.keys() - ids.keys():
        found = set().union(*(holders[sign] for sign in signs(*new[person])))
        if len(found) == 1:
            claims[found.pop()].append(person)
    ids.update({people[0]: number for number, people in claims.items() if len(people) == 1})
