import pytest

from pengrade.backends.local import LocalGrader
from tests.helpers.backends import mixed_jobs
from tests.helpers.classes import master_of


@pytest.fixture(scope="session")
def light_master(tmp_path_factory):
    return master_of("light", tmp_path_factory.mktemp("light"))


@pytest.fixture(scope="session")
def light(released, light_master):
    return released(light_master)


@pytest.fixture(scope="session")
def local_results(light):
    """The mixed class, graded on this machine."""
    with LocalGrader(light, workers=2) as grader:
        results = dict(grader.grade(mixed_jobs(light)))
    assert {result.status for result in results.values()} == {"graded"}
    assert len({sum(q.score for q in result.full.questions) for result in results.values()}) > 2
    return results
