import itertools
import shutil
import tempfile
from pathlib import Path

import pytest

from kload.verify.sandbox import Sandbox
from kload.verify.stage import Stage
from tests.wire import hosts


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.wire)


def _stages(tmp_path_factory):
    # Not tmp_path: that holds the test's name, which hosts would put into requests.
    root = Path(tempfile.mkdtemp(prefix="wire-"))
    cache = tmp_path_factory.getbasetemp() / "cache"
    numbers = itertools.count()

    def make(host, files=None, variant=None, box=None):
        """A real host in a new sandbox that holds `files`, or in the sandbox of another stage."""
        box = box or Sandbox(root / str(next(numbers)), hosts.programs(host), cache=cache)
        box.write(files or {})
        return Stage(host, hosts.executable(host), box, variant)

    yield make
    shutil.rmtree(root, ignore_errors=True)


stage = pytest.fixture(name="stage")(_stages)
module_stage = pytest.fixture(name="module_stage", scope="module")(_stages)
