"""GRADES/feedback: one page for each attempt that counts, and no other."""

import re
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.lms.page_names import page_name
from pengrade.records import Handin, Result
from pengrade.system.files import replacing

FOLDER_NAME = "feedback"

_PAGE_NAME = re.compile(r".*-[0-9a-f]{10}\.html")


def prepare_pages(book: Gradebook) -> None:
    """Compile the templates while the grader warms up. Later, its lanes would wait for that."""
    from pengrade.classroom.feedback.pages import unpublished_page

    unpublished_page(book.release, Handin(""), Result("graded"))


def write_page(book: Gradebook, entry: Entry, result: Result, name: str = "") -> None:
    # Jinja is slow to import, and a run with nothing to do writes no page.
    from pengrade.classroom.feedback.pages import unpublished_page

    name = name or page_name(entry.handin)
    with replacing(_folder(book) / name) as draft:
        draft.write_text(unpublished_page(book.release, entry.handin, result), encoding="utf-8")
    # A student's attempts share the name, so this page is no longer any other's.
    book.database.run(
        "UPDATE submissions SET page = CASE id WHEN ?1 THEN ?2 ELSE '' END"
        " WHERE id = ?1 OR (identity = ?3 AND page = ?2)",
        *(entry.id, name, entry.handin.identity),
    )


def tidy_pages(book: Gradebook) -> None:
    """Write the pages that are missing or out of date, and remove those of other attempts."""
    entries: dict[str, Entry] = {}
    for entry in book.entries():
        name = page_name(entry.handin)
        entries[f"{entry.id}-{name}" if name in entries else name] = entry
    present = {path.name for path in _folder(book).iterdir()}
    for name in filter(_PAGE_NAME.fullmatch, present - entries.keys()):
        (_folder(book) / name).unlink(missing_ok=True)
    written = dict(book.database.run("SELECT page, id FROM submissions WHERE page != ''"))
    for name, entry in entries.items():
        if name not in present or written.get(name) != entry.id:
            write_page(book, entry, book.result(entry.id), name)


def _folder(book: Gradebook) -> Path:
    folder = book.folder / FOLDER_NAME
    folder.mkdir(exist_ok=True)
    return folder
