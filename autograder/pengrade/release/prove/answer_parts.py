"""Find which question each part of an answer file belongs to, by leaving it blank and trying.

A marked passage answers the first question whose tests fail without it.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import (
    blank_submission,
    solved_files,
    solved_submission,
    steps_of,
)
from pengrade.grading.replay import Perform, Replay, Run
from pengrade.grading.replays.accidents import Accidents
from pengrade.grading.replays.slicing import prune
from pengrade.grading.replays.trials import TrialRunner
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import module_name, words_used
from pengrade.records import Definition, Part, ProvedRelease


def with_parts_placed(release: ProvedRelease, perform: Perform) -> tuple[ProvedRelease, list[str]]:
    """Also the names of the questions that leave students nothing of their own to write."""
    homework = Homework(release)
    steps = prune(homework, steps_of(release, solved_submission(release)))
    order = [question.name for question in release.autograded]

    def lost_with(files: dict[str, bytes]) -> list[str]:
        runner = TrialRunner(homework, perform, files, Accidents(homework))
        trial = runner.run(steps, patient=True)
        passed = {
            trial.check_at(position).question
            for position, cases in trial.checks.items()
            if all(case.passed for case in cases.values())
        }
        return [name for name in order if name not in passed]

    def placed(part: Part) -> Part:
        gaps = (Definition(part.file, part.name, gap) for gap in part.gaps)
        losses = [lost_with(solved_files(release, [each])) for each in gaps]
        firsts = {lost[0] for lost in losses if lost}
        return replace(
            part,
            questions=tuple(name for name in order if name in firsts),
            needed_by=tuple(name for name in order if any(name in lost for lost in losses)),
            gaps=(),
        )

    parts = [placed(part) for file in release.answer_files for part in file.parts]
    answered = {name for part in parts for name in part.questions}
    unasked = [n for n in order if n not in answered and not homework.questions[n].is_open]
    for name in unasked:
        parts = _shared_with(homework, name, parts, order)
    files = []
    for file in release.answer_files:
        others = {name: data for name, data in solved_files(release).items() if name != file.name}
        blank = None if file.is_starter else file.handout
        lost = lost_with(others if blank is None else others | {file.name: blank})
        own = (part for part in parts if part.file == file.name)
        files.append(replace(file, parts=tuple(own), needed_by=tuple(lost)))
    return replace(release, answer_files=tuple(files)), unasked


def _shared_with(homework: Homework, name: str, parts: list[Part], order: list[str]) -> list[Part]:
    """A question with nothing of its own to write tests earlier parts, which then answer it too."""
    question, needed = homework.questions[name], [p for p in parts if name in p.needed_by]
    named = words_used("\n".join(text for case in question.cases for text in python_of(case)))
    if not needed:
        # Its tests pass even a blank, but they name the part before any question that uses it.
        later = {*order[order.index(name) + 1 :]}
        own = [p for p in parts if p.name in named and {*p.questions} <= later]
        return [replace(p, questions=(name,)) if p in own else p for p in parts]
    latest = "" if question.hosts else max((p.questions[0] for p in needed), key=order.index)
    tested = [p for p in needed if p.name.rpartition(".")[2] in named or p.questions[0] == latest]
    return [replace(p, questions=(*p.questions, name)) if p in tested else p for p in parts]


def unimportable_blanks(release: ProvedRelease, perform: Perform) -> Iterator[tuple[str, int, str]]:
    """The file, line and error of each blank that cannot be imported, though its solution can."""
    blanks = blank_submission(release).files
    for name in blanks:
        steps = (Run(f"__import__({module_name(name)!r})", "handout"),)
        errors = perform(Replay(steps, blanks)).errors
        if errors and not perform(Replay(steps, solved_files(release))).errors:
            yield errors[0].file or name, errors[0].file_line or 1, errors[0].message
