import random

import pytest

from kload.verify.recording import Request, RequestMessage, arrival
from kload.verify.samples import Sample

SAMPLE = Sample("doc", 20_000)
TEXT = SAMPLE.text


def request(*texts):
    return Request("", [RequestMessage("user", text) for text in texts], [], {})


def parts(size):
    return [f"[part {start}]\n{TEXT[start : start + size]}\n[end]" for start in range(0, len(TEXT), size)]


@pytest.mark.parametrize("size", [500, 3_001, 30_000])
def test_parts_count_in_any_order_wherever_they_were_split(size):
    shuffled = parts(size)
    random.Random(0).shuffle(shuffled)
    assert arrival(TEXT, "\n".join(shuffled)).whole


@pytest.mark.parametrize("lost", range(len(parts(3_001))))
def test_any_lost_part_is_a_cut(lost):
    kept = [part for index, part in enumerate(parts(3_001)) if index != lost]
    assert "was cut" in SAMPLE.fault_in(request(*kept))


def test_one_changed_character_is_a_cut():
    assert "was cut" in SAMPLE.fault_in(request(TEXT.replace("🦉", "?", 1)))


def test_a_repeated_part_is_a_fault():
    assert SAMPLE.fault_in(request(TEXT)) is None
    assert "more than once" in SAMPLE.fault_in(request(TEXT, parts(500)[3]))
    assert "did not arrive" in SAMPLE.fault_in(request("nothing"))


def test_a_repetitive_file_cannot_be_proven_by_its_own_start():
    line = "the same line, again and again\n"
    assert not arrival(line * 100, line * 50).whole


def test_known_escaping_is_noted_and_is_no_cut():
    found = arrival("Use List<int> here.", "<hook_context>Use List&lt;int&gt; here.</hook_context>")
    assert found.whole
    assert "escaped" in found.escaping
