import pytest

from tests.release.build import Build


@pytest.fixture
def build(tmp_path):
    build = Build(tmp_path.resolve())
    yield build
    assert not build.errors()
