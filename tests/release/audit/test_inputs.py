"""Which inputs the audit prefers to suggest."""

import pytest

from pengrade.release.audit.study.findings import Reach
from pengrade.release.audit.study.inputs import Call, Input, trials_from
from pengrade.release.audit.study.ranges import Ranges


@pytest.mark.parametrize(
    ("code", "reach"),
    [
        ("cost(3, [20, 30])", Reach.WITHIN),
        ("cost(2, [30, 20])", Reach.WITHIN),
        ("cost(20, [20, 30])", Reach.SHARED),
        ("cost(0, [20, 30])", Reach.ZERO_OR_ONE),
        ("cost(1, [20, 30])", Reach.ZERO_OR_ONE),
        ("cost(2.125, [20, 30])", Reach.BEYOND),
        ("cost(2, [20, 301])", Reach.BEYOND),
        ("cost(-2, [20, 30])", Reach.ODD),
        ("cost(2, [])", Reach.ODD),
    ],
)
def test_an_input_is_rated_by_how_far_it_lies_from_the_tests_own(code, reach):
    calls = [Call("cost", (Input("", kg), Input("", [20, 30]))) for kg in (2, 5)]
    ranges = Ranges(call.values for call in calls)
    assert dict(trials_from(calls[:1], [], ranges))[code] == reach
