import os
from pathlib import Path

import pytest

# Read before `world` replaces the home folder, so that the model is downloaded once.
MODEL = {"HF_HOME": str(Path.home() / ".cache/huggingface"), "OMP_NUM_THREADS": "1"} | {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_", "SSL_", "REQUESTS_CA_")) or "PROXY" in name.upper()
}


def test_vectorize_is_incremental_and_deep_search_finds_by_meaning(world):
    pytest.importorskip("onnxruntime", reason="the semantic extra is not installed")
    world.write(".knowledge/deck.md", "# Deck\n\nThe small ferry takes 14 cars.")
    world.write(".knowledge/money.md", "# Money\n\nAmounts are integers.")
    world.write(".knowledge/old.md", "# Reviews\n\nKeep pull requests short.")
    world.kload("journal", "add", "decision", "Paint the office yellow", "It was gloomy.")
    assert world.json("vault", "vectorize", env=MODEL) == {"passages": 4, "embedded": 4, "dropped": 0}
    (world.project / ".knowledge/old.md").unlink()
    world.write(".knowledge/money.md", "# Money\n\nAmounts are whole cents.")
    assert world.json("vault", "vectorize", "--stats") == {"passages": 3, "missing": 1}
    assert world.json("vault", "vectorize", env=MODEL) == {"passages": 3, "embedded": 1, "dropped": 2}

    query = "automobiles per boat"
    assert world.json("vault", "search", query)["results"] == []
    assert (
        world.json("vault", "search", query, "--deep", env=MODEL)["results"][0]["path"]
        == ".knowledge/deck.md"
    )
    world.write(".knowledge/late.md", "# Pets\n\nDogs travel free.")
    results = world.json("vault", "search", "puppy", "--deep", env=MODEL)["results"]
    assert results[0]["path"] == ".knowledge/late.md"
