"""Read answers.toml: a homework's wrong answers, unusual right ones and equivalent mutants."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from textwrap import dedent

import msgspec

from pengrade.errors import PengradeError
from pengrade.records import Record

FILE_NAME = "answers.toml"
MAX_BYTES = 5 * 2**20


class Right(Record, frozen=True, forbid_unknown_fields=True):
    question: str
    name: str
    # The whole answer cell.
    code: str


class Wrong(Right, frozen=True):
    # Text that the student's feedback must contain.
    hint: str = ""


class Equivalent(Record, frozen=True, forbid_unknown_fields=True):
    question: str
    name: str = msgspec.field(name="mutant")
    reason: str


class Catalogue(Record, frozen=True):
    wrong: tuple[Wrong, ...] = ()
    right: tuple[Right, ...] = ()
    equivalent: tuple[Equivalent, ...] = ()


CatalogueEntry = Wrong | Right | Equivalent
_TABLES: dict[str, type[CatalogueEntry]] = {
    "wrong": Wrong,
    "right": Right,
    "equivalent": Equivalent,
}


def read_catalogue(master: Path, questions: Collection[str]) -> Catalogue:
    """The catalogue beside a master with these autograded questions, or an empty one."""
    path = master.with_name(FILE_NAME)
    if not path.exists():
        return Catalogue()
    document = _read_toml(path)
    problems = [
        f"`{key}` is none of [[wrong]], [[right]] and [[equivalent]]."
        for key in document
        if key not in _TABLES
    ]
    tables = {
        table: list(_entries(table, document.get(table, []), questions, problems))
        for table in _TABLES
    }
    if problems:
        raise PengradeError("\n  ".join([f"{path} cannot be used:", *problems]))
    return msgspec.convert(tables, Catalogue)


def _read_toml(path: Path) -> dict[str, object]:
    if path.stat().st_size > MAX_BYTES:
        raise PengradeError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PengradeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PengradeError(f"{path} is not valid TOML: {error}.") from error


def _entries(
    table: str, rows: object, questions: Collection[str], problems: list[str]
) -> Iterator[CatalogueEntry]:
    if not isinstance(rows, list):
        problems.append(f"Start each `{table}` entry with [[{table}]], in double brackets.")
        return
    seen: Counter[tuple[str, str]] = Counter()
    for number, row in enumerate(rows, start=1):
        place = f"[[{table}]] number {number}"
        try:
            entry: CatalogueEntry = msgspec.convert(row, _TABLES[table])
        except msgspec.ValidationError as error:
            problems.append(f"{place}: {error}.")
            continue
        seen[entry.question, entry.name] += 1
        if seen[entry.question, entry.name] > 1:
            problems.append(f"{place}: {entry.question} already has one called {entry.name!r}.")
        problems += [f"{place} ({entry.name}): {fault}" for fault in _faults(entry, questions)]
        if isinstance(entry, Right):
            entry = msgspec.structs.replace(entry, code=dedent(entry.code))
        yield entry


def _faults(entry: CatalogueEntry, questions: Collection[str]) -> Iterator[str]:
    if entry.question not in questions:
        yield unknown_question(entry.question, questions)
    if not entry.name.strip():
        yield "It needs a name."
    if isinstance(entry, Equivalent) and not entry.reason.strip():
        yield "It needs a reason."
    if isinstance(entry, Right) and not entry.code.strip():
        yield "Its code is empty."


def unknown_question(name: str, questions: Collection[str]) -> str:
    close = [question for question in questions if question.startswith(f"{name}_")]
    close += get_close_matches(name.lower(), questions, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(questions)}."
    return f"No autograded question is called {name!r}. {advice}"
