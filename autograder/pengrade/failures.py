"""The grader's own words for a failed case. Feedback takes stored messages apart by them."""

import re
from typing import NamedTuple

NOT_RUN = "This test was not reached within the submission's total time."
INHERITED = "Your answer did not set its variable, which still holds another question's value."
GUESSED = "The notebook gives several different answers. Keep only the one that you mean."
PROVES_NOTHING = "An unanswered question passes this test too, so alone it earns nothing here."
RAISED = "Your code raised an error on this test."
FAILED = "Your answer does not pass this test."
# They tell nothing of any test.
VERDICTS = frozenset({NOT_RUN, INHERITED, GUESSED, PROVES_NOTHING, RAISED, FAILED})

# In the cause of a notebook that is no attempt at this one.
ANOTHER_HOMEWORK = "another homework"

YOUR_CODE_RAISED = "Your code raised "
TEST_FAILED_AT = "The test failed at: "
# Shorter strings are a test's data, such as an expected label, more often than advice.
HINT_WORDS = 3


class OwnError(NamedTuple):
    error: str = ""
    # A cell, or else an answer file, and the line in it.
    cell: int = 0
    file: str = ""
    line: int = 0
    rest: str = ""


def place_text(cell_or_file: int | str, line: int) -> str:
    place = f"cell {cell_or_file}" if isinstance(cell_or_file, int) else cell_or_file
    return f" ({place}, line {line})"


def own_error(message: str) -> OwnError | None:
    """If the student's own line raised: the error, its place, and the message's rest."""
    place = r" \((?:cell (\d{1,9})|([^\n()]{1,240}\.py)), line (\d{1,9})\)"
    found = re.fullmatch(rf"(?s){YOUR_CODE_RAISED}(.*?){place}(?:\n(.*))?", message)
    if found is None:
        return None
    return OwnError(found[1], int(found[2] or 0), found[3] or "", int(found[4]), found[5] or "")


# An assertion that fails with these words and a number earns that many of its test's points.
PARTIAL_CREDIT = "Partial credit: "


def partial_credit(message: str, failed_line: str) -> float:
    """The words have to stand in the test's own line, or an answer could supply them."""
    found = re.match(rf"{PARTIAL_CREDIT}(\d+\.?\d*(?:e-\d+)?)", message)
    return float(found[1]) if found and PARTIAL_CREDIT in failed_line else 0
