"""One question's answers in the order of marking: identical ones as one, similar ones together."""

from dataclasses import dataclass, field
from functools import lru_cache

from pengrade.classroom.gradebook.answers import answer_texts
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.written import WrittenStanding, written_standings
from pengrade.records import Question
from pengrade.web.similarity import similar_together

_STATES = ("answered", "unlocated", "untouched")


@dataclass(slots=True)
class Group:
    """Identical answers that have the same mark, or none."""

    # The first member, whose notebook is shown.
    entry: int
    answer: WrittenStanding
    text: str
    # Each member's entry id, with the id of its mark.
    members: dict[int, int | None] = field(default_factory=dict)


def answer_groups(book: Gradebook, question: Question) -> list[Group]:
    with book.database.transaction(write=False):
        texts = answer_texts(book.database, question.name)
        answers = sorted(written_standings(book, question), key=lambda pair: pair[0])
    groups: dict[object, Group] = {}
    for entry, answer in answers:
        mark = answer.mark
        # A student who was marked apart stays apart, so marking the rest cannot undo that.
        key = (answer.digest, answer.stale, mark and (mark.items, mark.adjustment, mark.comment))
        if key not in groups:
            groups[key] = Group(entry, answer, texts[answer.digest])
        groups[key].members[entry] = mark.id if mark else None
    rank = _ranks(tuple(texts.values()))
    return sorted(
        groups.values(), key=lambda group: (_STATES.index(group.answer.state), rank[group.text])
    )


@lru_cache(maxsize=16)
def _ranks(texts: tuple[str, ...]) -> dict[str, int]:
    return {texts[index]: rank for rank, index in enumerate(similar_together(texts))}
