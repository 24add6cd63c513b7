"""The queue is fair between students."""

from datetime import UTC, datetime

from pengrade.classroom.site.receipts import Receipt
from pengrade.records import Student
from pengrade.service.turns import Turns


def line(*accounts):
    at = (datetime.fromtimestamp(number, UTC) for number in range(len(accounts)))
    return [
        Receipt(n, "hw", who, Student(who), "hw.ipynb", next(at), 1, "", None)
        for n, who in enumerate(accounts)
    ]


def test_many_hand_ins_from_one_student_wait_behind_the_others():
    turns, queue, served = Turns(jobs=1), line(*"aaaabc"), ""
    for now in range(100, 106):
        [receipt] = turns.begin(queue, now)
        queue.remove(receipt)
        turns.end(receipt, now + 0.5, failed=False)
        served += receipt.account
    assert served == "abcaaa"


def test_a_student_has_one_turn_at_a_time():
    assert [each.id for each in Turns(jobs=3).begin(line(*"aab"), 100)] == [0, 2]


def test_slow_notebooks_make_room_up_to_a_limit():
    turns, queue = Turns(jobs=1), line(*"abcdef")
    begun = [len(turns.begin(queue, now)) for now in (100, 101, 104, 108, 112, 116, 200)]
    assert begun == [1, 0, 1, 1, 1, 0, 0]


def test_a_receipt_that_failed_waits_and_holds_up_no_other():
    turns, queue = Turns(jobs=1), line(*"aa")
    turns.end(turns.begin(queue, 100)[0], 100, failed=True)
    assert turns.begin(queue, 101) == queue[1:]
    turns.end(queue[1], 102, failed=False)
    assert turns.begin(queue[:1], 102) == [] and turns.begin(queue[:1], 106) == queue[:1]
