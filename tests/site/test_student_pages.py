"""What a student's pages say, over hand-built results."""

import html
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from pengrade.classroom.site import receipts
from pengrade.classroom.site.publishing import publish
from pengrade.records import CaseResult, CellError, QuestionResult, Report, Result
from tests.helpers.gradebooks import TQDM, mark, notebook, result
from tests.helpers.site import running_site
from tests.helpers.terms import LATE

HINT = "Ties go to the nearest neighbour."


@pytest.fixture
def strict(tmp_path, compiled_templates):
    """Each homework's deadline passed a day and a half ago."""
    for site in running_site(tmp_path, f"slip_days = 3\n{LATE}"):
        due = f"due = {datetime.now(UTC) - timedelta(hours=36):%Y-%m-%d %H:%M:00}"
        first, second = "[homeworks.hw1]", "[homeworks.hw2]"
        top = site.path.read_text().partition(second)[0]
        site.write(f"{top}{first}\n{due}\n{second}\n{due}\n")
        yield site


def words(response):
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(h2|dt)>", " ", response.text))).split()
    )


def read(site, address="/homeworks/hw1", who="s1"):
    response = site.client(who).get(address)
    assert response.status_code == 200
    return words(response)


def send_form(site, homework=1, **fields):
    data = {"file": (io.BytesIO(notebook()), "<b>mine.ipynb"), **fields}
    return site.client("s1").post(f"/homeworks/hw{homework}", data=data, follow_redirects=True)


def with_hints(site, a_day=2):
    site.edit("[staff]", f'[site]\nfeedback = "hints"\nhints_per_day = {a_day}\n[staff]')


def ask_for_hints(site, key, who="s1"):
    return site.client(who).post(f"/homeworks/hw1/attempts/{key}/hints", follow_redirects=True)


def test_home_gives_each_their_own_deadline_in_the_courses_zone(site):
    site.edit('"UTC"', '"Asia/Tokyo"')
    site.edit("due = 2020-01-08", "due = 2099-01-08")
    site.rule(1, 1, "extend", days=2)
    assert "hw1 To do Due Sat 10 Jan 2099 at 23:59 JST, with your extension." in read(site, "/")
    others = read(site, "/", "s2")
    assert "hw1 To do Due Thu 8 Jan 2099 at 23:59 JST." in others
    assert "hw2 Overdue" in others
    assert "Asia/Tokyo" in others


def test_a_plain_form_gives_a_receipt(site):
    page = words(send_form(site))
    [receipt] = receipts.queued(site.store)
    for part in ("Attempt 1", "<b>mine.ipynb", receipt.sha256, f"{receipt.at:%H:%M:%S} UTC"):
        assert part in page
    assert f"({receipt.size} bytes)" in page


def test_a_wrong_file_says_why_and_a_fault_says_whose(site):
    for outcome in (result(), Result("ungradable", "It is a PDF.")):
        site.send("s1")
        site.grade_queue(outcome)
    assert "Attempt 1 still counts" in read(site)
    assert "could not be graded: It is a PDF." in read(site)
    assert "2 of 2 public tests passed" in read(site, "/homeworks/hw1?attempt=1")
    site.send("s1")
    site.grade_queue(Result("fault", "the hidden input"))
    for page in (read(site), read(site, "/api/attempts/3")):
        assert "our fault" in page
        assert "hidden input" not in page


def test_attempts_from_a_download_show_in_their_place(site):
    site.send("s1")
    site.grade_queue()
    number = site.hand_in(1, 1)
    assert "Attempt 2 Graded" in read(site)
    earlier = read(site, f"/homeworks/hw1?attempt=lms-{number}")
    assert "took it from Gradescope. Attempt 2 counts." in earlier
    assert site.client("s2").get(f"/homeworks/hw1?attempt=lms-{number}").status_code == 404


def test_late_work_replaces_work_on_time_only_once_its_cost_is_agreed(strict):
    strict.hand_in(1, 2)
    strict.hand_in(2, 1)
    assert send_form(strict).status_code == 200
    warning = "2 days late, and would use 1 slip day and cost 10% of the points possible."
    assert f"{warning} It would replace attempt 1 (on time)" in read(strict, "/homeworks/hw2")
    for stale in ({}, {"agreed_days": 1}):
        refused = send_form(strict, 2, **stale)
        assert (refused.status_code, warning in words(refused)) == (409, True)
    assert len(receipts.queued(strict.store)) == 1
    assert "2 days late" in words(send_form(strict, 2, agreed_days=2))
    strict.grade_queue()
    late = strict.standing(2, 1).late
    assert (late.slip_days, late.percent) == (1, 10)
    assert "You have 0 of 3 slip days left" in read(strict, "/")


def test_no_slip_day_is_promised_that_export_would_not_count(strict):
    doubt = "would cost 20% of the points possible. Slip days may lessen that, but yours cannot be"
    assert doubt in read(strict, "/homeworks/hw2")
    strict.send("s1", 2)
    strict.grade_queue()
    assert "hw1 is due earlier" in strict.standing(2, 1).late.unknown
    assert "cannot be counted yet" in read(strict, "/")
    assert "It uses" not in read(strict, "/")
    assert "excuse the class or give zeros" in read(strict, "/staff/hw2/publish", "lead")
    strict.rule(1, 2, "excuse")
    assert strict.standing(2, 1).late.slip_days == 2
    assert "You have 1 of 3 slip days left" in read(strict, "/")
    assert "would use 2 slip days." in read(strict, "/homeworks/hw2")


def test_nothing_that_a_hidden_run_can_change_shows_before_publication(strict):
    def seen():
        pages = [read(strict, each) for each in ("/", "/homeworks/hw1", "/homeworks/hw2")]
        return [*pages, read(strict, "/api/attempts/1")]

    with_hints(strict)
    strict.send("s1")
    strict.grade_queue()
    before = seen()
    failed = (CaseResult("ties", True, False, "Your code raised KeyError: 7 (cell 1, line 2)"),)
    lost = (QuestionResult(name, 0, 2, failed, False, ("7",)) for name in ("vote", "distance"))
    full = Report(tuple(lost), (CellError(1, 2, "7"),), ("7",), (TQDM,))
    receipt = receipts.find(strict.store, 1)
    with strict.grading(1) as book:
        book.store(receipt.handin, receipt.sha256, replace(result(), full=full, suspicions=("7",)))
    assert strict.standing(1, 1).late.slip_days == 0
    assert seen() == before
    assert "You have 1 of 3 slip days left" in before[0]


def test_hints_are_off_unless_the_course_allows_them(site):
    site.send("s1")
    site.grade_queue(result(vote=1.0))
    assert ask_for_hints(site, 1).status_code == 403
    assert "hints" not in read(site).lower()


def test_hints_are_counted_by_the_day_and_seen_again_for_free(site):
    with_hints(site)
    site.send("s1")
    assert ask_for_hints(site, 1).status_code == 403
    for vote in (1.0, 2.0, 1.0):
        site.grade_queue(result(vote=vote))
        site.send("s1")
    site.grade_queue()
    assert "no hint for this attempt" in words(ask_for_hints(site, 2))
    assert [ask_for_hints(site, key).status_code for key in (1, 1, 3, 2)] == [200, 200, 429, 200]
    assert ask_for_hints(site, 1, "s2").status_code == 404
    assert "hints" in site.client("s1").get("/api/attempts/1").json
    assert "hints" not in site.client("s1").get("/api/attempts/3").json
    site.store.run("UPDATE hints SET at = '2020-01-01T00:00:00+00:00'")
    assert ask_for_hints(site, 3).status_code == 200


def test_the_published_page_has_the_marks_and_nothing_of_the_staffs(strict):
    strict.send("s1")
    strict.grade_queue(result(vote=1.0, suspicions=("Reads the tests.",)))
    with strict.grading(1) as book:
        mark(book, 1, 0, comment="Name the <units>.")
    assert "<units>" not in read(strict)
    publish(strict.store, "hw1", "results", "lead")
    page = read(strict)
    assert strict.standing(1, 1).total == 5
    for part in ("5 / 7", HINT, "Name the <units>.", "adds up", "uses 2 slip days, which leaves 1"):
        assert part in page
    assert "Reads the tests" not in page
    assert "hw1 5 / 7" in read(strict, "/")
    assert "Nothing was handed in" in read(strict, who="s2")
    strict.rule(1, 1, "extend", days=30)
    assert not re.search(f"5 / 7|{HINT}", read(strict) + read(strict, "/"))


def test_a_regrade_request_and_its_answer(site):
    def ask(question="vote", reason="Ties were <not> defined."):
        data = {"question": question, "reason": reason}
        return site.client("s1").post("/homeworks/hw1/regrades", data=data, follow_redirects=True)

    site.send("s1")
    site.grade_queue()
    assert ask().status_code == 403
    publish(site.store, "hw1", "results", "lead")
    assert ask(question="other").status_code == ask(reason=" ").status_code == 400
    assert "You asked: Ties were <not> defined. Sent." in words(ask())
    again = words(ask(reason="Kept as typed."))
    assert "Wait for the staff's answer" in again
    assert "Kept as typed." in again
    site.client("ta1").post("/staff/hw1/requests/1", json={"answer": "They were."})
    assert "TA 1 (ta1) answered: They were. The question's score stays" in read(site)
    assert "They were" not in read(site, who="s2")


def test_a_gradebook_that_is_made_anew_is_not_read_through_an_old_connection(site):
    site.hand_in(1, 1)
    assert "Attempt 1" in read(site)
    site.grades(1).rename(site.folder / "set aside")
    site.hand_in(1, 2)
    assert "Attempt 1" not in read(site)
    assert "Attempt 1" in read(site, who="s2")
