from msgspec.structs import replace

from pengrade.grading.replay import CaseOutcome
from pengrade.grading.replays.scoring import rank, score_check
from pengrade.records import Case, Question

FREE = Case("free", "doctest", "", 1, hidden=False, passes_blank=True)
REAL = Case("real", "doctest", "", 2, hidden=True, failure_message="Look again.")
QUESTION = Question("q", 3, (FREE, REAL))
PASS, FAIL = CaseOutcome(passed=True), CaseOutcome(passed=False, message="Got 7")


def scored(free, real, question=QUESTION, **rules):
    return score_check(question, question.cases, {"free": free, "real": real}, **rules)


def test_a_free_case_needs_proof_only_in_a_repair():
    assert scored(PASS, FAIL).score == 1
    assert scored(PASS, FAIL, needs_proof=True).score == 0
    assert scored(PASS, PASS, needs_proof=True).score == 3
    assert scored(FAIL, PASS, needs_proof=True).score == 2


def test_all_or_nothing():
    assert scored(FAIL, PASS, replace(QUESTION, all_or_nothing=True)).score == 0


def test_beside_a_solution_only_fixed_strings_are_shown():
    hinted = CaseOutcome(passed=False, message="Got 7. Mind the axis.", hint="Mind the axis.")
    first, second = scored(hinted, FAIL, saw_solutions=True).cases
    assert (first.message, first.is_hint) == ("Mind the axis.", True)
    assert (second.message, second.is_hint) == ("Look again.", True)
    assert scored(PASS, FAIL).cases[1].message == "Got 7\nLook again."


def test_a_failure_outranks_a_case_that_never_ran():
    assert rank(score_check(QUESTION, [REAL], {"real": FAIL})) > rank(
        score_check(QUESTION, [REAL], {})
    )


def test_public_cases_alone_are_out_of_their_own_points():
    result = score_check(QUESTION, [FREE], {"free": PASS})
    assert (result.score, result.possible) == (1, 1)
