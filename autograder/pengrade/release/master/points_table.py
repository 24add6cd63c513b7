"""Hold the points that a master's text states to those that its questions are worth."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pengrade.records import Question
from pengrade.release.master.parts import Master, Piece
from pengrade.release.master.problems import Problems

_MARKER = re.compile(r"<!--\s*POINTS TABLE\s*-->", re.IGNORECASE)
_NUMBER = r"\d+(?:\.\d+)?"
_IN_A_HEADING = re.compile(rf"(?m)^(#+) .*\((?:[^()]*, *)?({_NUMBER}) (?:points?|pts?)\)")
_FENCED = re.compile(r"(?s)```.*?```")
_POINT_COLUMNS = ("autograded", "written", "points", "total")
_TABLE = re.compile(r"(?m)^.*\|.*\n(?=.*\|)(?=.*-)[ |:-]+\n(?:.*\|.*\n?)+")
_POINTS_HEADER = re.compile(r"(?i)\b(points?|pts|marks)\b")
_IN_A_SENTENCE = re.compile(
    r"(?i)(?:\b(?:assignment|homework|lab|notebook|project|problem set|exam|quiz) is "
    rf"(?:worth|out of)(?: a total of)?|^\W*total)[ :*_]*({_NUMBER})[ *_]*(?:points|pts|marks)\b"
    rf"|^\W*total (?:points|marks)[ :*_]*({_NUMBER})",
    re.MULTILINE,
)


def check_stated_points(master: Master, questions: Sequence[Question], problems: Problems) -> None:
    tables = [
        (piece, text)
        for piece in master.pieces
        if piece.kind == "markdown"
        for text in _MARKER.split(piece.source)[1:]
    ]
    for piece, text in tables:
        for fault in _table_faults(text, questions):
            problems.error(piece, fault, "Correct the points table, or the questions' points.")
    # A master that has not asked for the check is only warned.
    report = problems.error if tables else problems.warn
    worth = _worth(questions, "points")
    scaled = master.settings.get("generate.points_possible", 0) + _worth(questions, "written")
    totals = (worth, _worth(questions, "autograded"), scaled)
    for piece in master.pieces:
        if piece.kind == "markdown" and not piece.block and not _MARKER.search(piece.source):
            for fault in _unmarked_faults(piece.source, questions, totals):
                problems.warn(piece, fault, "Correct the text, or the questions' points.")
    for block, question in zip(master.questions, questions, strict=True):
        worth = _worth([question], "points")
        for piece in block.inside("question", "markdown")[:1]:
            for level, stated in _IN_A_HEADING.findall(piece.source)[-1:]:
                names = _section(master, piece, len(level))
                total = _worth([each for each in questions if each.name in names], "points")
                if not any(math.isclose(float(stated), n, abs_tol=0.005) for n in (worth, total)):
                    cause = f"The heading says {stated}, but the question's points are {worth:g}."
                    report(piece, cause, "Correct the heading, or the question's points.")


def _section(master: Master, heading: Piece, level: int) -> set[str]:
    """The heading's question, and those that end before the next heading of its rank or above."""
    names = {heading.question}
    for piece in master.pieces[master.pieces.index(heading) + 1 :]:
        is_prose = piece.kind == "markdown" and piece.block in ("", "question")
        if is_prose and re.search(rf"(?m)^#{{1,{level}}} ", _FENCED.sub("", piece.source)):
            return names - ({piece.question} - {heading.question})
        names.add(piece.question)
    return names


def _unmarked_faults(
    text: str, questions: Sequence[Question], totals: Sequence[float]
) -> Iterator[str]:
    """Only what can be nothing but a statement of this homework's points."""
    stated = ["".join(found) for found in _IN_A_SENTENCE.findall(text)]
    for table in _TABLE.findall(text):
        header, _, *rows = _rows(table)
        faults = list(_table_faults(table, questions))
        if all(fault.startswith("The table has") for fault in faults):
            yield from faults
        elif columns := [n for n, name in enumerate(header) if _POINTS_HEADER.search(name)]:
            last = [row for row in rows if row[0].lower().startswith("total")][-1:]
            stated += [
                n for row in last for n in re.findall(_NUMBER, "".join(row[columns[-1] :][:1]))[:1]
            ]
    for figure in stated:
        if not any(math.isclose(float(figure), total, abs_tol=0.005) for total in totals):
            yield f"This cell gives a total of {figure}, but the questions are worth {totals[0]:g}."


def _rows(text: str) -> list[list[str]]:
    lines = takewhile(lambda line: "|" in line, text.strip().split("\n"))
    return [[c.strip(" *_`") for c in line.strip().strip("|").split("|")] for line in lines]


def _table_faults(text: str, questions: Sequence[Question]) -> Iterator[str]:
    rows = _rows(text)
    header = [name.lower() for name in rows[0]] if rows else []
    listing = next((name for name in header if name in ("question", "questions")), "")
    if not listing or set(header).isdisjoint(_POINT_COLUMNS):
        yield (
            "`<!-- POINTS TABLE -->` needs a table under it, with a column `Questions` and one of "
            "`Points`, `Autograded` and `Written`."
        )
        return
    listed: list[Question] = []
    for row in rows[2:]:
        cells = dict(zip(header, row + [""] * len(header), strict=False))
        if total := re.match(rf"(?i)total\W*({_NUMBER})?", row[0]):
            label, members = "the total", list(questions)
            cells |= {"total": total[1]} if total[1] else {}
        else:
            label, members = f"questions {cells[listing]}", []
            for word in _words(cells[listing]):
                if not (found := _called(word, questions)):
                    yield f"The points table lists question {word}, and there is none."
                members += found
            listed += members
        for column in filter(cells.__contains__, _POINT_COLUMNS):
            stated, worth = re.search(_NUMBER, cells[column]), _worth(members, column)
            if not math.isclose(float(stated[0]) if stated else 0, worth, abs_tol=0.005):
                yield f"The table has {cells[column]!r} for {label} ({column}), and not {worth:g}."
    for question in questions:
        if (count := sum(each is question for each in listed)) != 1 and _worth(
            [question], "points"
        ):
            yield f"{question.name} is in {count} rows of the points table, and should be in one."


def _words(listing: str) -> list[str]:
    """`1-3, q7` gives 1, 2, 3 and q7."""

    def spelt_out(span: re.Match[str]) -> str:
        return " ".join(map(str, range(int(span[1]), int(span[2]) + 1)))

    text = re.sub(r"\b[Qq]?(\d{1,3}) *(?:-|–|to) *[Qq]?(\d{1,3})\b", spelt_out, listing)
    return [word for word in re.findall(r"[\w.-]+", text) if word != "and"]


def _called(word: str, questions: Sequence[Question]) -> list[Question]:
    """By name, or by the number in the name (3 is q3a and q3b), or else by position."""
    if named := [question for question in questions if question.name.lower() == word.lower()]:
        return named
    found = [re.match(r"\D*0*(\d+)", question.name) for question in questions]
    numbers = [m[1] for m in found if m] if all(found) else map(str, range(1, len(found) + 1))
    return [q for q, n in zip(questions, numbers, strict=True) if n == word.lstrip("Qq")]


def _worth(questions: Sequence[Question], column: str) -> float:
    tested = sum(question.points for question in questions)
    written = sum(question.manual_points for question in questions)
    return round({"autograded": tested, "written": written}.get(column, tested + written), 6)
