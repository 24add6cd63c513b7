import hashlib
import json

import pytest

from pengrade.classroom.gradebook.answers import redigest
from pengrade.classroom.standing.written import written_standings
from tests.helpers.gradebooks import WHY, handin, mark, notebook, result

INSIDE = "for row in rows:\n    total += row\n    return total"
OUTSIDE = "for row in rows:\n    total += row\nreturn total"
PICTURE = "See ![](attachment:image.png)"


def store(book, number, text, attempt=1, picture="AAAA", code="", **answer_cell):
    saved = json.loads(
        notebook(text, attachments={"image.png": {"image/png": picture}}, **answer_cell)
    )
    saved["cells"][0]["source"] = code
    data = json.dumps(saved).encode()
    return book.store(handin(number, attempt), hashlib.sha256(data).hexdigest(), result(text), data)


def answer(book, entry):
    return dict(written_standings(book, WHY))[entry]


@pytest.mark.parametrize(
    ("kind", "one", "other", "same"),
    [
        ("code", INSIDE, OUTSIDE, False),
        ("code", "a = 1  # b\nc = 2", "a = 1  # b c = 2", False),
        ("code", 'text.split("  ")', 'text.split(" ")', False),
        ("code", INSIDE, INSIDE.replace("\n", " \n\n"), True),
        ("markdown", f"So:\n```python\n{INSIDE}\n```", f"So:\n```python\n{OUTSIDE}\n```", False),
        ("markdown", f"<pre>{INSIDE}</pre>", f"<pre>{OUTSIDE}</pre>", False),
        ("markdown", INSIDE, OUTSIDE, False),
        ("markdown", f"So it\nis:\n```\n{INSIDE}\n```", f"So  it is:\n\n```\n{INSIDE}\n```", True),
        ("markdown", "Mass\n  dominates.", "Mass dominates.", True),
    ],
)
def test_spacing_matters_in_code_alone(book, kind, one, other, same):
    mark(book, store(book, 1, one, cell_type=kind), 0)
    assert answer(book, store(book, 2, other, cell_type=kind)).points == (2 if same else None)
    assert answer(book, store(book, 1, other, attempt=2, cell_type=kind)).stale != same


@pytest.mark.parametrize(
    ("change", "stale"),
    [({"code": "k = 5"}, False), ({"picture": ["AA\n", "AA\n"]}, False), ({"picture": "BB"}, True)],
)
def test_an_answer_with_a_picture_changes_when_the_picture_does(book, change, stale):
    mark(book, store(book, 1, PICTURE), 0)
    assert answer(book, store(book, 1, PICTURE, attempt=2, **change)).stale == stale


def test_marks_given_under_the_older_rule_stay_as_fresh_or_stale_as_they_were(book):
    work = [(1, INSIDE), (2, OUTSIDE), (3, PICTURE), (4, "Changed")]
    entries = [store(book, number, text) for number, text in work]
    for entry in entries:
        mark(book, entry, 0)
    book.database.run("UPDATE answers SET digest = 'shared'")
    book.database.run("UPDATE marks SET answer_digest = iif(submission = 4, 'other', 'shared')")
    redigest(book.database)
    assert len({answer(book, entry).digest for entry in entries}) == 4
    # As when they are graded again.
    now = [answer(book, store(book, number, text)) for number, text in work]
    assert [(each.points, each.stale) for each in now] == [(2, False)] * 3 + [(2, True)]
