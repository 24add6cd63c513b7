import pytest

from pengrade.classroom.gradebook.book import Gradebook
from tests.helpers.gradebooks import RELEASE


@pytest.fixture
def book(tmp_path):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        yield book
