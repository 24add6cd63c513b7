"""Rubric items: the master's, with the TAs' edits and additions laid over them."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from pengrade.classroom.gradebook.database import Database, now
from pengrade.classroom.gradebook.entries import FULL_MARKS, Item
from pengrade.errors import PengradeError
from pengrade.points import add_points
from pengrade.records import Question, RubricItem

# How alike two wordings must be to count as one item with its text corrected.
_REWORDED = 0.8


def rubric(database: Database, question: str) -> list[Item]:
    rows = database.run(
        "SELECT id, coalesce(edited_text, master_text), coalesce(edited_points, master_points),"
        " retired FROM rubric_items WHERE question = ?1 AND NOT deleted"
        " AND (NOT retired OR id IN ("
        "  SELECT value FROM answers JOIN marks ON marks.id = mark, json_each(items)"
        "  WHERE answers.question = ?1))"
        " ORDER BY retired, master_text IS NULL, position, id",
        question,
    )
    return [Item(number, text, points, bool(retired)) for number, text, points, retired in rows]


def deleted_items(database: Database, question: str) -> list[Item]:
    rows = database.run(
        "SELECT id, coalesce(edited_text, master_text), coalesce(edited_points, master_points)"
        " FROM rubric_items WHERE question = ? AND deleted AND NOT retired ORDER BY id",
        question,
    )
    return [Item(*row) for row in rows]


def mark_points(
    ids: Collection[int], adjustment: float, items: Iterable[Item], possible: float
) -> float:
    """Credit stops at the question's points before anything is deducted, so deductions count."""
    given = [item.points for item in items if item.id in ids]
    credit = possible if FULL_MARKS in ids else add_points(each for each in given if each > 0)
    earned = add_points([min(credit, possible), adjustment, *(each for each in given if each < 0)])
    return min(max(earned, 0.0), possible)


def add_item(database: Database, question: str, text: str, points: float, who: str) -> int:
    with database.transaction():
        item = database.insert("rubric_items", question=question, position=0)
        edit_item(database, item, who, text=text, points=points)
    return item


def edit_item(
    database: Database, item: int, who: str, *, text: str | None = None, points: float | None = None
) -> None:
    """Change an item's text, its points or both, for everyone who has it."""
    if text is not None and not text.strip():
        raise PengradeError("A rubric item needs some text.")
    with database.transaction():
        database.run(
            "UPDATE rubric_items SET edited_text = coalesce(?, edited_text),"
            " edited_points = coalesce(?, edited_points) WHERE id = ?",
            *(text, points, item),
        )
        _log_edit(database, item, who)


def delete_item(database: Database, item: int, who: str, *, deleted: bool = True) -> None:
    """Marks keep its id, so restoring an item gives its points back."""
    with database.transaction():
        database.run("UPDATE rubric_items SET deleted = ? WHERE id = ?", deleted, item)
        _log_edit(database, item, who)


def _log_edit(database: Database, item: int, who: str) -> None:
    database.run(
        "INSERT INTO rubric_edits SELECT NULL, id, coalesce(edited_text, master_text),"
        " coalesce(edited_points, master_points), ?, ?, deleted FROM rubric_items WHERE id = ?",
        *(who, now(), item),
    )


def follow_master(database: Database, question: Question) -> None:
    """Take in a release's rubric. Items keep their ids, and so their marks and edits."""
    wanted = question.rubric or (RubricItem("Correct", question.manual_points),)
    unclaimed: dict[int, str] = dict(
        database.run(
            "SELECT id, master_text FROM rubric_items"
            " WHERE question = ? AND master_text IS NOT NULL",
            question.name,
        )
    )
    ids: dict[int, int] = {}
    for likeness in (1.0, _REWORDED):
        for position, item in enumerate(wanted):
            close = get_close_matches(item.text, unclaimed.values(), n=1, cutoff=likeness)
            if close and position not in ids:
                ids[position] = next(key for key, text in unclaimed.items() if text == close[0])
                del unclaimed[ids[position]]
    for position, item in enumerate(wanted):
        if position not in ids:
            ids[position] = database.insert("rubric_items", question=question.name, position=0)
        database.run(
            "UPDATE rubric_items SET position = ?, master_text = ?, master_points = ?, retired = 0"
            " WHERE id = ?",
            *(position, item.text, item.points, ids[position]),
        )
    for dropped in unclaimed:
        database.run("UPDATE rubric_items SET retired = 1 WHERE id = ?", dropped)
