"""GRADES/feedback: one page for each submission in the gradebook, and no other."""

import re
from collections.abc import Collection
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.lms.page_names import page_name
from pengrade.records import Handin, Result
from pengrade.system.files import replacing

FOLDER_NAME = "feedback"

_PAGE_NAME = re.compile(r".*-[0-9a-f]{10}\.html")


def write_page(book: Gradebook, handin: Handin, result: Result) -> None:
    # Jinja is slow to import, and a run with nothing to do writes no page.
    from pengrade.classroom.feedback.pages import unpublished_page

    with replacing(_folder(book) / page_name(handin)) as draft:
        draft.write_text(unpublished_page(book.release, handin, result), encoding="utf-8")


def tidy_pages(book: Gradebook) -> None:
    """Write the pages that are missing, and remove those of submissions that are gone."""
    entries = {page_name(entry.handin): entry for entry in book.entries()}
    present = {path.name for path in _folder(book).iterdir()}
    _remove(book, present - entries.keys())
    for name in entries.keys() - present:
        write_page(book, entries[name].handin, book.result(entries[name].id))


def remove_page(book: Gradebook, handin: Handin) -> None:
    _remove(book, [page_name(handin)])


def _remove(book: Gradebook, names: Collection[str]) -> None:
    for name in filter(_PAGE_NAME.fullmatch, names):
        (_folder(book) / name).unlink(missing_ok=True)


def _folder(book: Gradebook) -> Path:
    folder = book.folder / FOLDER_NAME
    folder.mkdir(exist_ok=True)
    return folder
