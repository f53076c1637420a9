import pytest

from tests.support.projects import Laptop


@pytest.fixture
def laptop(tmp_path):
    (folder := tmp_path / "my project").mkdir()
    return Laptop(folder)
