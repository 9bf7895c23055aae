"""Every build delivers the documents that the release did."""

import pytest

from tests.release import recorded, sequences, snapshots
from tests.release.hosts import HOSTS
from tests.release.player import Player


@pytest.mark.parametrize("name", sequences.DELIVERIES)
@pytest.mark.parametrize("host", HOSTS)
def test_the_same_documents_arrive_in_the_same_order_by_the_same_channel(build, host, name):
    _, results = sequences.play_delivery(build, host, name)

    assert results == recorded.load(f"deliveries/{host}")[name]


@pytest.mark.parametrize("name", sequences.UPGRADES)
def test_a_session_begun_under_the_release_carries_on_as_it_would_have(build, name):
    upgrade, session = sequences.UPGRADES[name], recorded.load(f"sessions/{name}")
    build.write_all(upgrade.project)
    snapshots.restore(build, session["files"])

    assert Player(build, upgrade.host).play(upgrade.after) == session["after"]


@pytest.mark.parametrize("host", sequences.MARKER_STEPS)
def test_the_files_that_installed_commands_look_for_come_and_go_as_they_did(build, host):
    assert sequences.play_markers(build, host) == recorded.load("markers")[host]
