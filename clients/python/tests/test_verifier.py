import json
import struct
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import pytest

from docket_context.verifier import verify_pack
from docket_context.verifier.canonical import canonical, parse
from docket_context.verifier.merkle import is_included

ROOT = Path(__file__).parents[3]
VECTORS = ROOT / "test/fixtures/pack-vectors"


def read(name):
    return (VECTORS / name).read_bytes()


@pytest.mark.parametrize("case", json.loads(read("verdicts.json")), ids=lambda case: case["file"])
def test_returns_the_expected_verdict_for_each_vector(case):
    verdict = verify_pack(read(case["file"]), key=case.get("key"))
    first_step = verdict.problems[0].step if verdict.problems else None
    assert (verdict.ok, bool(verdict), first_step) == (case["ok"], case["ok"], case["step"]), verdict
    assert (verdict.signer is not None) == case["ok"]


@pytest.mark.parametrize("case", json.loads(read("canonical.json")))
def test_writes_canonical_json(case):
    assert canonical(parse(case["json"])).decode() == case["canonical"]


RFC_8785, RFC_9162 = (json.loads(read("published.json"))[name] for name in ("rfc8785", "rfc9162"))


@pytest.mark.parametrize(("bits", "text"), RFC_8785["numbers"].items())
def test_writes_the_published_numbers(bits, text):
    (number,) = struct.unpack(">d", bytes.fromhex(bits))
    assert canonical(parse(repr(number))) == canonical(parse(text)) == text.encode()


def test_sorts_keys_in_the_published_order():
    keys = RFC_8785["sortedKeys"]
    assert list(json.loads(canonical(dict.fromkeys(reversed(keys))))) == keys


@pytest.mark.parametrize("proof", RFC_9162["proofs"])
def test_accepts_a_published_proof_only_at_its_index(proof):
    index, size, path = proof["index"], proof["size"], [bytes.fromhex(node) for node in proof["path"]]
    leaf, root = bytes.fromhex(RFC_9162["leaves"][index]), bytes.fromhex(RFC_9162["roots"][size])
    assert [at for at in range(-1, size + 1) if is_included(leaf, at, size, path, root)] == [index]


def test_an_empty_key_does_not_turn_pinning_off():
    assert not verify_pack(read("packs/plain.json"), key="")


def test_names_what_was_changed():
    assert verify_pack(read("packs/message-changed.json")).problems[0].message == "Message 2 was changed"


@pytest.mark.parametrize("text", [b"", b"\xff", "null", "[]", "NaN", "[" * 100_000, "9" * 5000], ids=range(7))
def test_rejects_text_that_is_not_a_pack_without_raising(text):
    assert verify_pack(text).problems[0].step == 1


def test_accepts_the_example_in_the_docs():
    example = (ROOT / "docs/packs.md").read_text("utf-8").split("````json")[1].split("````")[0]
    assert verify_pack(example).problems == ()


def test_ships_the_documented_schema():
    shipped = files("docket_context.verifier").joinpath("context-pack.schema.json").read_bytes()
    assert json.loads(shipped) == json.loads((ROOT / "docs/context-pack.schema.json").read_bytes())


def root_and_path(leaves, index):
    """Computes a root and a proof by the recursive definitions of RFC 9162, sections 2.1.1 and 2.1.3.1."""
    if len(leaves) == 1:
        return sha256(b"\x00" + leaves[0]).digest(), []
    split = 1 << (len(leaves) - 1).bit_length() - 1
    left, left_path = root_and_path(leaves[:split], index)
    right, right_path = root_and_path(leaves[split:], index - split)
    return sha256(b"\x01" + left + right).digest(), [*left_path, right] if index < split else [*right_path, left]


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 13])
def test_an_inclusion_proof_is_valid_only_at_its_index(size):
    leaves = [bytes([number]) for number in range(size)]
    for index, leaf in enumerate(leaves):
        root, path = root_and_path(leaves, index)
        assert [at for at in range(-1, size + 1) if is_included(leaf, at, size, path, root)] == [index]
