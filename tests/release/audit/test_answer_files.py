"""The inputs that an audit suggests for answers in .py files."""

import pytest

from pengrade.release.audit.commands import audit_masters
from pengrade.release.audit.report import report_text
from pengrade.release.audit.survivor_report import all_stanzas, groups_of
from tests.helpers.masters import cell, config, question, write_master

pytestmark = pytest.mark.slow

POST = """\
from .base import Sack

RATES = {"near": 3, "far": 8} # SOLUTION

class Post:
    def postage(self, kg):
        return 4 if kg < 2 else 6 # SOLUTION

    @staticmethod
    def is_bulky(cm):
        return cm > 50 # SOLUTION

class Mailbag(Sack):
    def weight(self):
        return sum(self.parcels) # SOLUTION

class Crate:
    def __init__(self, side):
        self.side = side

    @property
    def is_small(self):
        return self.side < 3 # SOLUTION

def lightest(parcels):
    # BEGIN SOLUTION
    if not parcels:
        return None
    return min(parcels)
    # END SOLUTION

def is_late(days):
    return days > 3 # SOLUTION
"""
SACK = """\
class Sack:
    def __init__(self):
        self.parcels = []

    def add(self, kg):
        self.parcels.append(kg)
"""
TESTS = {
    "rates": "assert office.RATES['near'] == 3",
    "postage": "assert Post().postage(1) == 4 and Post().postage(5) == 6",
    "bulky": "assert Post.is_bulky(60) and not Post.is_bulky(9)",
    "weight": "bag = office.Mailbag()\nbag.add(2)\nassert bag.weight() == 2",
    "small": "assert office.Crate(1).is_small and not office.Crate(9).is_small",
    "lightest": "assert office.lightest([5, 2]) == 2",
    "late": "from mail import post as p\nassert p.is_late(9) and not p.is_late(1)",
}


def audit_of(folder, setup, tests, files):
    text = config(f"files: [{', '.join(files)}]\nstudent_files: [{next(iter(files))}]")
    text += cell("code", setup)
    for name, test in tests.items():
        text += question(name, "pass", [test])
    (found,) = audit_masters([write_master(folder, text, files=files)], jobs=1)
    return found


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    files = {"mail/post.py": POST, "mail/base.py": SACK, "mail/__init__.py": "from .post import *"}
    setup = "import mail.post as office\nfrom mail import Post"
    return audit_of(tmp_path_factory.mktemp("mail"), setup, TESTS, files)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("rates", "office.RATES"),
        ("postage", "it = Post(); it.postage(2)"),
        ("weight", "it = office.Mailbag(); it.add(2); it.add(2); it.weight()"),
        ("small", "office.Crate(3)"),
        ("late", "p.is_late(3)"),
    ],
)
def test_an_input_is_found_and_written_as_the_tests_would(audit, name, code):
    assert code in [group.code for group in groups_of(audit) if group.question.name == name]


def test_an_input_that_a_blank_answer_passes_says_so(audit):
    text = report_text(audit)
    assert "office.lightest([])\n     # The solution gives None\n     # So does a blank" in text
    assert text.count("So does a blank") == 1


def test_no_stanza_claims_a_search_that_tried_nothing(audit):
    stanzas = [each for each in all_stanzas(audit).split("\n\n") if '"bulky"' in each]
    assert stanzas and all(
        "the search for an input on which it differs failed" in s for s in stanzas
    )


def test_a_file_that_the_notebook_runs_is_searched_too(tmp_path):
    files = {"late.py": "def is_late(days):\n    return days > 3 # SOLUTION\n"}
    found = audit_of(tmp_path, "%run late.py", {"q1": "assert is_late(9) > is_late(1)"}, files)
    assert "is_late(3)" in [group.code for group in groups_of(found)]
