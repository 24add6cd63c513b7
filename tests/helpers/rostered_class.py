"""Hand-built classes with a roster and a late policy, for the staff's pages."""

from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.standing.totals import standings
from pengrade.records import Handin, Result
from tests.helpers.gradebooks import MARKERS, TQDM, mark, notebook, result

POLICY = 'due = 2027-01-15 23:59:00\ntimezone = "UTC"\npercent_per_day = 10\nmax_percent = 50\n'
ON_TIME = "2027-01-15T12:00:00+00:00"


def enrol(book, numbers, teams=None, names=None):
    """Student 007 has the id 1007 and the login login007. `teams` and `names` are by number."""
    lines = ["ID,Login,Name,Email,Group"] + [
        f"{1000 + n},login{n:03},{(names or {}).get(n, f'Student {n:03}')},"
        f"mail{n:03}@example.edu,{(teams or {}).get(n, '')}"
        for n in numbers
    ]
    (book.folder / "roster.csv").write_text("\n".join(lines), encoding="utf-8")
    book.register.remember(read_roster(book.folder / "roster.csv"))


def set_policy(book, text=POLICY):
    (book.folder / "late.toml").write_text(text)


def store(book, file, answer="", at=ON_TIME, outcome=None, likeness=None, **changes):
    """With no `answer`, nothing is left to mark."""
    changes.setdefault("state", "answered" if answer else "untouched")
    handin = Handin(f"{file}.ipynb", submitted_at=at)
    outcome = outcome or result(answer, **changes)
    return book.store(handin, f"{file} {answer} {at}", outcome, notebook(answer), likeness=likeness)


def student(book, number):
    [row] = [each for each in standings(book) if str(1000 + number) in each.member.keys]
    return row


def class_with_every_concern(book: Gradebook):
    """Students 1 to 17 need a person, in the queue's order. Student 018 does not."""
    enrol(book, range(1, 19))
    set_policy(book)
    store(book, "my homework, by studnet 002")
    store(book, "a visitor")
    book.runs.begin("one download", {})
    store(book, "1005 first", vote=1)
    store(book, "1005 second", vote=0)
    book.runs.finish()
    store(book, "1006", outcome=Result("fault", "The worker died."))
    store(book, "1007", outcome=Result("ungradable", "It is a PDF."))
    old = store(book, "1008", vote=1)
    book.database.run("UPDATE submissions SET release_digest = 'older' WHERE id = ?", old)
    store(book, "1009", vote=0, holds=(TQDM,))
    mark(book, store(book, "1010", "Mass.", at="2027-01-14T12:00:00+00:00"), 0)
    store(book, "1010", "Mass, I think.")
    store(book, "1011", state="unlocated")
    store(book, "1012", at="")
    store(book, "1013", outcome=with_questions(result("", 0, "untouched"), answered=False, score=0))
    store(book, "1014", suspicions=("Patches numpy.",), likeness=MARKERS)
    for number in (15, 16, 17):
        repaired = with_questions(result("", state="untouched"), repairs=("A path was mended.",))
        store(book, str(1000 + number), outcome=repaired)
    store(book, "1018")


def with_questions(outcome, **changes):
    questions = tuple(replace(each, **changes) for each in outcome.full.questions)
    return replace(outcome, full=replace(outcome.full, questions=questions))
