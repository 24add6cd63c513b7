"""Work from the site, when the roster changes or a download comes too."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pengrade.classroom.site import receipts
from pengrade.records import Handin, Student
from tests.helpers.gradebooks import notebook, result
from tests.helpers.terms import roster_text


def download(site, lms, digest="other work", **when):
    with site.grading(1) as book:
        handin = Handin("from-the-lms.ipynb", lms, (Student("s1", "Student 001"),), **when)
        return book.store(handin, digest, result(vote=0))


def test_a_corrected_id_keeps_its_receipts(site):
    number = site.send("s1").json["id"]
    site.grade_queue()
    site.write(roster_text([1, 2]).replace("s1,", "s01x,"), "roster.csv")
    with site.grading(1):
        pass
    assert site.client("s01x").get(f"/api/attempts/{number}").json["counts"]
    assert site.client("s2").get(f"/api/attempts/{number}").status_code == 404
    assert site.send("s01x").json["attempt"] == 2


@pytest.mark.parametrize(("hours", "counts"), [(-1, "site"), (1, "blackboard")])
def test_a_time_with_no_zone_is_compared_in_the_courses(site, hours, counts):
    site.edit('"UTC"', '"Asia/Kolkata"')
    site.send("s1")
    site.grade_queue()
    there = (datetime.now(UTC) + timedelta(hours=hours)).astimezone(ZoneInfo("Asia/Kolkata"))
    download(site, "blackboard", submitted_at=there.replace(tzinfo=None).isoformat())
    row = site.standing(1, 1)
    assert (row.entry.handin.lms, row.member.doubt) == (counts, "")


@pytest.mark.parametrize("is_the_latest", [False, True])
def test_a_download_with_no_time_needs_a_person_unless_it_is_the_same_work(site, is_the_latest):
    site.send("s1", content=notebook("A draft"))
    latest = receipts.find(site.store, site.send("s1").json["id"])
    site.grade_queue()
    download(site, "canvas", latest.sha256 if is_the_latest else "other work", serial=7)
    assert (site.standing(1, 1).total is not None) == is_the_latest
    site.send("s1", content=notebook("Once more"))
    site.grade_queue()
    assert site.standing(1, 1).total is not None
