"""Read a homework's wrong answers, unusual right ones, and what the audit is to set aside."""

import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from textwrap import dedent
from typing import get_args

import msgspec

from pengrade.errors import PengradeError
from pengrade.records import Record
from pengrade.system.files import files_in

MAX_BYTES = 5 * 2**20


class Right(Record, frozen=True, forbid_unknown_fields=True):
    question: str
    name: str
    # The whole answer cell, or the definitions that it replaces in an answer file.
    code: str


class Wrong(Right, frozen=True):
    # Text that the student's feedback must contain.
    hint: str = ""
    # Other mistakes' hints that are true of this answer too.
    also: tuple[str, ...] = ()


class Equivalent(Record, frozen=True, forbid_unknown_fields=True):
    question: str
    name: str = msgspec.field(name="mutant")
    reason: str
    # The statement that the mutant lies in. Without it, `#2` counts through the whole question.
    line: str = ""


class Untested(Record, frozen=True, forbid_unknown_fields=True):
    question: str
    # A variable, an output or a plot's property, as the audit names it.
    name: str = msgspec.field(name="thing")
    reason: str


class Catalogue(Record, frozen=True):
    wrong: tuple[Wrong, ...] = ()
    right: tuple[Right, ...] = ()
    equivalent: tuple[Equivalent, ...] = ()
    untested: tuple[Untested, ...] = ()


CatalogueEntry = Wrong | Right | Equivalent | Untested
_TABLES = {kind.__name__.lower(): kind for kind in get_args(CatalogueEntry)}
# Entries by table, question, name and line.
_Found = dict[tuple[str, str, str, str], CatalogueEntry]


def read_catalogue(master: Path, questions: Collection[str]) -> Catalogue:
    """The master's answers.toml, then each answers/<question>.toml in the questions' order."""
    whole, folder = master.with_name("answers.toml"), master.with_name("answers")
    split = [folder / path for path in files_in(folder) if path.suffix.lower() == ".toml"]
    problems = [
        f"{p}: {unknown_question(p.stem, questions)}" for p in split if p.stem not in questions
    ]
    files: dict[Path, dict[str, str]] = {whole: {}} if whole.is_file() else {}
    files |= {path: {"question": q} for q in questions for path in split if path.stem == q}
    if sum(path.stat().st_size for path in files) > MAX_BYTES:
        largest = max(files, key=lambda path: path.stat().st_size)
        raise PengradeError(
            f"{largest} takes the catalogue over the limit of {MAX_BYTES >> 20} MB."
        )
    found: _Found = {}
    for path, implied in files.items():
        for table, rows in _read_toml(path).items():
            problems += [f"{path}: {p}" for p in _add(found, table, rows, implied, questions)]
    if problems:
        raise PengradeError("\n  ".join(["The catalogue cannot be used:", *problems]))
    tables = {table: [found[key] for key in found if key[0] == table] for table in _TABLES}
    return msgspec.convert(tables, Catalogue)


def _read_toml(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PengradeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PengradeError(f"{path} is not valid TOML: {error}.") from error


def _add(
    found: _Found, table: str, rows: object, implied: dict[str, str], questions: Collection[str]
) -> Iterator[str]:
    """Add one table's rows to `found`, and yield what is wrong with them."""
    if table not in _TABLES:
        yield f"`{table}` is none of [[wrong]], [[right]], [[equivalent]] and [[untested]]."
        return
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        yield f"Start each `{table}` entry with [[{table}]], in double brackets."
        return
    for number, row in enumerate(rows, start=1):
        place = f"[[{table}]] number {number}"
        try:
            entry: CatalogueEntry = msgspec.convert(implied | row, _TABLES[table])
        except msgspec.ValidationError as error:
            yield f"{place}: {error}."
            continue
        if implied and entry.question != implied["question"]:
            yield f"{place}: It is for {entry.question}. Move it to that question's file."
        key = (table, entry.question, entry.name, getattr(entry, "line", ""))
        if key in found:
            yield f"{place}: {entry.question} already has one called {entry.name!r}."
        yield from (f"{place} ({entry.name}): {fault}" for fault in _faults(entry, questions))
        if isinstance(entry, Right):
            entry = msgspec.structs.replace(entry, code=dedent(entry.code))
        found[key] = entry


def _faults(entry: CatalogueEntry, questions: Collection[str]) -> Iterator[str]:
    if entry.question not in questions:
        yield unknown_question(entry.question, questions)
    if not entry.name.strip():
        yield "It needs a name."
    if isinstance(entry, Equivalent | Untested) and not entry.reason.strip():
        yield "It needs a reason."
    if isinstance(entry, Right) and not entry.code.strip():
        yield "Its code is empty."


def unknown_question(name: str, questions: Collection[str]) -> str:
    close = [question for question in questions if question.startswith(f"{name}_")]
    close += get_close_matches(name.lower(), questions, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(questions)}."
    return f"No autograded question is called {name!r}. {advice}"
