"""A pair of alike works, why it is one in words, and the groups that pairs make."""

from collections.abc import Iterable, Mapping, Sequence

from pengrade.classroom.copies.own_work import Inferred
from pengrade.records import Record
from pengrade.system.terminal import counted

SOLUTION = "solution"

FEW_STUDENTS = "The class is too small or too alike to show what is rare, so honest work may match."
LIKE_HABITS = "Their other answers are partly alike, as with like habits, so the code counts less."

_SAME, _CLOSE = 0.97, 0.7


class Side(Record, frozen=True, gc=False):
    # Stays the same through a student's attempts, and may be part of an address.
    key: str
    name: str
    file: str
    # The attempt that is shown, and the digest of the one that counts.
    attempt: int = 0
    digest: str = ""
    # The GRADES of an earlier class, if it is from one.
    folder: str = ""


class Match(Record, frozen=True, gc=False):
    """Two answers to one question."""

    question: str
    is_code: bool
    likeness: float
    # How many other students have what these share. None if that was not counted.
    others: int | None
    # Both lost the same points.
    is_wrong: bool = False

    def reason(self, titles: Mapping[str, str]) -> str:
        degree = "Partly the same" if self.likeness < _CLOSE else "Nearly the same"
        degree = "The same" if self.likeness >= _SAME else degree
        what = "wrong answer to" if self.is_wrong else "code for" if self.is_code else "wording in"
        title = titles.get(self.question, self.question).partition(": ")[0]
        if self.others is None:
            return f"{degree} {what} {title}."
        company = counted(self.others, "other") if self.others else "nobody else"
        return f"{degree} {what} {title}, which {company} gave."


class Pair(Record, frozen=True, gc=False):
    first: Side
    second: Side
    score: float
    flagged: bool
    # The most telling first.
    matches: tuple[Match, ...] = ()
    # Why `grade` lists it as the solution's.
    remarks: tuple[str, ...] = ()
    in_small_class: bool = False
    has_like_habits: bool = False

    @property
    def key(self) -> str:
        return "-".join(sorted([self.first.key, self.second.key]))

    @property
    def work(self) -> str:
        """Changes when either hands in other work, and not with a regrade."""
        return " ".join(sorted([self.first.digest, self.second.digest]))

    @property
    def doubts(self) -> list[str]:
        """What speaks for the two."""
        found = {LIKE_HABITS: self.has_like_habits, FEW_STUDENTS: self.in_small_class}
        return [doubt for doubt, holds in found.items() if holds and not self.remarks]

    def reasons(self, titles: Mapping[str, str], most: int) -> list[str]:
        found = [*self.remarks, *(match.reason(titles) for match in self.matches[:most])]
        rest = len(self.matches) - most
        found += [f"And {counted(rest, 'more answer')}."] if rest > 0 else []
        return [*found, *self.doubts]


class Comparison(Record, frozen=True):
    students: int
    # The score from which a pair is flagged.
    bar: float = 0
    # Flagged ones first, and then by score.
    pairs: tuple[Pair, ...] = ()
    # By each side's `folder`.
    inferred: dict[str, Inferred] = {}
    # What could not be compared.
    notes: tuple[str, ...] = ()


def groups(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """The pairs, in the order given, gathered where they have someone in common."""
    pairs, heads = list(pairs), dict[str, str]()

    def head(key: str) -> str:
        while (above := heads.get(key, key)) != key:
            heads[key] = heads.get(above, above)
            key = above
        return key

    for pair in pairs:
        heads[head(pair.second.key)] = head(pair.first.key)
    found: dict[str, list[Pair]] = {}
    for pair in pairs:
        found.setdefault(head(pair.first.key), []).append(pair)
    return list(found.values())


def members(group: Sequence[Pair]) -> list[Side]:
    return list({side.key: side for pair in group for side in (pair.first, pair.second)}.values())
