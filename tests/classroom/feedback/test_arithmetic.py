import random

import pytest
from msgspec.structs import replace

from pengrade.classroom.feedback.arithmetic import arithmetic
from pengrade.classroom.feedback.pages import PublishedPages
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import LmsScale
from pengrade.classroom.standing.lateness import Lateness
from pengrade.classroom.standing.totals import standings
from pengrade.points import points_text
from pengrade.records import Result
from tests.helpers.gradebooks import (
    RELEASE,
    TQDM,
    hand_in,
    handin,
    mark,
    override,
    owner,
    rule,
    settle,
)


def told(book, standing=None):
    lines = arithmetic(book, standing or standings(book)[0])
    return [(line.label, line.detail, line.shown) for line in lines]


def test_every_step_is_told(tmp_path):
    (tmp_path / "late.toml").write_text("percent_per_day = 20\nmax_percent = 50")
    with Gradebook.for_grading(tmp_path, replace(RELEASE, points_possible=17)) as book:
        entry = hand_in(book, 1, vote=0, holds=(TQDM,))
        settle(book, entry, "award")
        override(book, entry, 1, "Copied from the lecture.", question="distance")
        mark(book, entry, 0)
        rule(book, 1, "late", days=4)
        rule(book, 1, "extend", days=1)
        book.database.set_fact("lms_scale", LmsScale("moodle", 100))
        assert told(book) == [
            ("Code questions", "The tests gave 2 of 4.", "2"),
            ("Vote", "The course staff changed 0 to 2. It was held, and then awarded.", "+2"),
            ("Distance", "The course staff changed 2 to 1. Copied from the lecture.", "−1"),
            ("Scaling of the code", "3 of 4 counts as 12.75 of 17.", "+9.75"),
            ("Written answers", "2 of 3.", "+2"),
            (
                "Late",
                "It came in 4 days past the deadline. An extension covers 1 day. The penalty for "
                "3 days at 20% a day reaches the cap of 50% of the 20 points possible.",
                "−10",
            ),
            ("Total", "", "4.75 / 20"),
            (
                "In Moodle",
                "The assignment there is out of 100, so the total is scaled.",
                "23.75 / 100",
            ),
        ]


def test_a_pass_mark_and_slip_days_are_told(tmp_path):
    with Gradebook.for_grading(tmp_path, replace(RELEASE, score_threshold=0.8)) as book:
        hand_in(book, 1, vote=1)
        lines = told(book, replace(standings(book)[0], late=Lateness(days=2, slip_days=2)))
    rule_text = "Full marks need 80% of the points, and less earns 0. So 3 of 4 counts as 0 of 4."
    assert lines[1] == ("Pass mark for the code", rule_text, "−3")
    assert lines[3][1].endswith("It uses 2 slip days. There is no penalty.")


def random_student(book, number, rng):
    if rng.random() < 0.15:
        entry = book.store(handin(number), "digest", Result("ungradable", "It is a PDF."))
    else:
        held = rng.random() < 0.3
        entry = hand_in(book, number, vote=rng.choice([0, 2 / 3, 1.005, 2]), holds=(TQDM,) * held)
        if held and rng.random() < 0.7:
            settle(book, entry, rng.choice(["accept", "award"]))
        if rng.random() < 0.7:
            mark(book, entry, *rng.sample([0, 1], rng.randrange(3)), adjustment=rng.uniform(-1, 1))
        for question in rng.sample(["vote", "distance"], rng.randrange(3)):
            override(book, entry, rng.uniform(0, 2), question=question)
    student = owner(book, entry)
    if kind := rng.choice(["override", "zero", "excuse", *[None] * 6]):
        rule(book, student, kind, points=rng.uniform(0, 7), reason="Why")
    for kind in rng.sample(["late", "extend"], rng.randrange(3)):
        rule(book, student, kind, days=rng.randrange(1, 6))


@pytest.mark.parametrize("seed", range(8))
def test_the_lines_always_add_up_to_the_total(tmp_path, seed):
    rng = random.Random(seed)
    scaling = {
        "points_possible": [None, 100 / 7][seed % 2],
        "score_threshold": [None, 0.7][seed // 4],
    }
    of = ["possible", "earned"][seed // 2 % 2]
    (tmp_path / "late.toml").write_text(f"percent_per_day = 33.3\nmax_percent = 90\nof = '{of}'")
    with Gradebook.for_grading(tmp_path, replace(RELEASE, **scaling)) as book:
        for number in range(1, 26):
            random_student(book, number, rng)
        pages = PublishedPages(book)
        for standing in standings(book):
            lines = arithmetic(book, standing)
            steps = [line for line in lines if line.points is not None]
            if standing.total is None:
                assert not steps
                continue
            assert sum(line.points for line in steps) == pytest.approx(standing.total, abs=1e-5)
            figures = sum(float(line.shown.replace("−", "-")) for line in steps)
            assert points_text(figures) == points_text(standing.total)
            assert lines[-1].shown.startswith(f"{points_text(standing.total)} / ")
            assert f'"total">{lines[-1].shown}<' in pages.page(standing)
