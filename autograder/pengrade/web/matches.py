"""What the match box offers: whose a file may be, or which file may be a student's."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import Standing
from pengrade.web import search

_MOST_OFFERED = 6


class Match(NamedTuple):
    # One whose attempt is the file.
    work: Standing
    # Who would get it.
    owners: tuple[Standing, ...]
    # What they are called, if they are a team.
    team: str = ""
    # It is for one student, and leaves out their team.
    splits: bool = False


def candidates(
    book: Gradebook, rows: Sequence[Standing], row: Standing, typed: str = ""
) -> list[Match]:
    """Each student comes with their teams, so that nobody splits one unawares."""
    has_roster = book.has_roster
    people = [each for each in rows if each.member.listed or not has_roster]
    files = [each for each in rows if each.entry and not each.member.listed]
    teams = _teams(people)
    offered: dict[tuple[int, ...], Match] = {}
    for other in _likeliest(book, people if row.entry else files, row, typed):
        work, owner = (row, other) if row.entry else (other, row)
        theirs = [
            Match(work, teams[key], _name(key, teams[key])) for key in _keys(owner) if key in teams
        ]
        offers = [Match(work, (owner,), splits=bool(theirs)), *theirs]
        if typed.strip():
            # Whoever types a team's name means the team.
            own = search.distance(typed, search.own_names(owner))
            offers.sort(key=lambda each: search.distance(typed, [each.team]) if each.team else own)
        for each in offers:
            offered.setdefault((work.member.id, *(one.member.id for one in each.owners)), each)
        if len(offered) >= _MOST_OFFERED:
            break
    return list(offered.values())


def _likeliest(
    book: Gradebook, others: Sequence[Standing], row: Standing, typed: str
) -> list[Standing]:
    """Nearest to what was typed, then those with no work, then by likeness to the file's name."""
    words = search.words_of(search.known_as(row)[:300])
    pieces = {word[at : at + 3] for word in words for at in range(max(1, len(word) - 2))}
    ranked = [
        ((distance, other.member.id == row.member.id, bool(other.entry)), other)
        for distance, other in search.found(book, others, typed)
    ]
    # Likeness is the slow part, and only breaks ties.
    worst = heapq.nsmallest(_MOST_OFFERED, (rank for rank, _ in ranked))[-1:]

    def likeness(other: Standing) -> int:
        known = search.on_roster(other) if other.member.listed else search.known_as(other)
        text = search.plain(known)
        return sum(piece in text for piece in pieces)

    near = [(rank, other) for rank, other in ranked if rank <= worst[0]]
    near.sort(key=lambda pair: (pair[0], -likeness(pair[1])))
    return [other for _, other in near[:_MOST_OFFERED]]


def _keys(row: Standing) -> Iterator[str | int]:
    """A team is a group on the roster, or those who share an attempt."""
    return filter(None, (row.member.particulars.group, row.member.counted))


def _teams(rows: Sequence[Standing]) -> dict[str | int, tuple[Standing, ...]]:
    teams = defaultdict(list)
    for row in rows:
        for key in _keys(row):
            teams[key].append(row)
    return {key: tuple(team) for key, team in teams.items() if team[1:]}


def _name(key: str | int, team: Sequence[Standing]) -> str:
    return key if isinstance(key, str) else f"The {len(team)} who share work"
