import pytest

from tests.helpers.site import running_site


@pytest.fixture
def site(tmp_path, compiled_templates):
    yield from running_site(tmp_path)
