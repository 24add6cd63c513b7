"""An answer file that the notebook writes is graded as if it had been handed in.

import fares                 the blank, on a first run
%%writefile fares.py         the student's work, wherever the cell lies
"""

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.locate.answer_files import attempted_parts
from pengrade.grading.locate.own_modules import file_writes
from pengrade.notebooks.modules import source_of
from pengrade.records import AnswerFile, Submission


def with_written_files(homework: Homework, submission: Submission) -> Submission:
    if not homework.parts:
        return submission
    # Where the handout's own cell writes the file, that cell is the answer.
    given = {write.file for cell in homework.cells for write in file_writes(cell.handout)}
    for master in homework.release.answer_files:
        if master.parts and master.name not in given:
            submission = _with_written(master, submission)
    return submission


def _with_written(master: AnswerFile, submission: Submission) -> Submission:
    """The fullest version counts, and of those the last. The others are spare copies."""
    name, cells = master.name, list(submission.cells)
    label = f"the {name} that was handed in"
    versions = {label: submission.files.get(name, master.handout or b"")}
    for index, cell in enumerate(submission.cells):
        for write in file_writes(cell):
            if write.file != name or cell.ignored:
                continue
            # In a replay it would undo the stand-ins.
            cells[index], text = replace(cell, ignored=True), write.text
            if write.appends:
                # The file may have been saved after this cell ran.
                above = source_of(versions.pop(label))
                text = above if text.strip() in above else f"{above.rstrip()}\n{text}"
            label = f"the {name} that cell {index + 1} writes"
            versions[label] = text.encode()
    if tuple(cells) == submission.cells:
        return submission
    attempts = {label: len(attempted_parts(master, text)) for label, text in versions.items()}
    content = versions.pop(max(reversed(attempts), key=attempts.__getitem__))
    spares = submission.spare_copies.get(name, {}) | versions
    return replace(
        submission,
        cells=tuple(cells),
        files=submission.files | {name: content},
        spare_copies=submission.spare_copies | {name: spares},
    )
