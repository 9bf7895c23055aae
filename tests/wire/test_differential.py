"""A seeded sample of the differential test. `python -m tests.wire.differential` runs more projects."""

import pytest

from tests.wire.differential import check
from tests.wire.generated_projects import generate
from tests.wire.hosts import HOSTS
from tests.wire.trials import GeneratedTrial


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("host", HOSTS)
def test_what_applies_arrives_once_and_the_log_agrees(host, seed, tmp_path_factory):
    outcome = check(GeneratedTrial(generate(host, seed)), tmp_path_factory.getbasetemp() / "cache")
    assert not outcome.failures, "\n".join(outcome.failures)
    assert outcome.texts.get("due")
