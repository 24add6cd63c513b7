from pengrade.web.app import create_app
from tests.helpers.browser import words
from tests.helpers.terms import LATE, Term


def test_the_pages_follow_an_earlier_homework_and_offer_no_pardon_for_its_gaps(tmp_path):
    term = Term(tmp_path, f"slip_days = 3\n{LATE}", homeworks=2, students=1)
    term.hand_in(2, 1, days=2)
    client = create_app(term.grades(2), "the-token").test_client()
    waiting = words(client.get("/?token=the-token", follow_redirects=True))
    assert "hw1 is due earlier, and is not graded yet" in waiting
    assert "Time of hand-in unknown" not in waiting
    term.hand_in(1, 1, days=2)
    for path in ("/students", "/students/1", "/students/1/feedback?published=1"):
        assert " 3.3 " in words(client.get(path))
    term.rule(1, 1, "extend", days=1)
    assert " 3.3 " not in words(client.get("/students/1"))
