from dataclasses import dataclass
from functools import cache

import pytest
from msgspec.structs import replace

from tests.helpers import lab as lab_master
from tests.helpers.drafts import Draft
from tests.helpers.masters import write_master


@dataclass(frozen=True, repr=False)
class Homework:
    """A release, with the parts of it that the tests of both homeworks refer to."""

    solved: Draft
    blank: Draft
    # An early question on which `later` builds, the name that it sets, and a wrong answer to it.
    early: str
    name: str
    wrong: str
    later: str
    # A question that asks for a function, that function, and a body for it in plain loops.
    function_question: str
    function: str
    in_loops: str
    # The handout's data file, and a supplied name that answers use.
    data: str
    supplied: str
    written: str

    def worth(self, *names):
        return {q.name: q.points for q in self.solved.release.questions if q.name in names}


def impatient(release):
    return replace(release, limits=replace(release.limits, step_seconds=0.4, slowdown=3))


@pytest.fixture(scope="session")
def homeworks(released, tmp_path_factory):
    def knn():
        release = impatient(released("hw02-knn"))
        return Homework(
            Draft.solved(release),
            Draft.blank(release),
            early="q2_distances",
            name="pairwise_distances",
            wrong="def pairwise_distances(A, B):\n    return np.ones((len(A), 0))",
            later="q4_knn_predict",
            function_question="q3_vote",
            function="vote",
            in_loops="labels = sorted(given)\n    return max(labels, key=labels.count)",
            data="penguins.csv",
            supplied="np",
            written="q7_one_neighbour",
        )

    def lab():
        folder = tmp_path_factory.mktemp("lab")
        master = write_master(folder, lab_master.MASTER, "fairness-lab", lab_master.FILES)
        release = impatient(released(master))
        return Homework(
            Draft.solved(release, lab_master.OWN_WORDS),
            Draft.blank(release),
            early="units",
            name="kilograms",
            wrong="kilograms = masses / 100",
            later="spread",
            function_question="heavy",
            function="is_heavy",
            in_loops="for limit in [4]:\n        return not given < limit",
            data="masses.csv",
            supplied="masses",
            written="why",
        )

    return cache(lambda name: {"knn": knn, "lab": lab}[name]())


@pytest.fixture(scope="session", params=["lab", pytest.param("knn", marks=pytest.mark.slow)])
def homework(request, homeworks):
    return homeworks(request.param)


@pytest.fixture(scope="session")
def lab(homeworks):
    return homeworks("lab")


@pytest.fixture(scope="session")
def knn(homeworks):
    return homeworks("knn")


@pytest.fixture(scope="session")
def mark(grade):
    return lambda draft, **options: grade(draft.release, draft.submission, **options)
