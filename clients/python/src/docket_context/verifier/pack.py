import hmac
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from .canonical import canonical, hash_of, parse, without
from .merkle import is_included
from .schema import first_violation

Json = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    step: int
    """The number of the verification step in docs/packs.md that failed."""
    message: str


@dataclass(frozen=True)
class Verdict:
    problems: tuple[Problem, ...]
    signer: str | None = None
    """The fingerprint of the key that signed the pack, if the pack is valid."""

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        # Otherwise `assert verify_pack(...)` would pass for every file.
        return self.ok


def verify_pack(text: str | bytes, *, key: str | None = None) -> Verdict:
    """Checks the JSON of a context pack. `key` is the expected signer's fingerprint or public key, in hex.

    Without `key`, a positive verdict shows only that the pack is unchanged since someone signed it.
    """
    try:
        pack = parse(text)
    except ValueError as error:
        return Verdict((Problem(1, f"The file is not valid JSON: {error}"),))
    if violation := first_violation(pack):
        return Verdict((Problem(1, violation),))

    checkpoint = pack["proof"]["checkpoint"]
    steps = {
        2: _check_parts(pack),
        3: _check_hash(pack),
        4: _check_entry(pack),
        5: _check_inclusion(pack["proof"]),
        6: _check_signature(checkpoint),
        7: _check_signer(checkpoint, key),
    }
    problems = tuple(Problem(step, message) for step, messages in steps.items() for message in messages)
    return Verdict(problems, None if problems else _fingerprint(checkpoint))


def _check_parts(pack: Json) -> Iterator[str]:
    for name, part in _hashed_parts(pack):
        if part["hash"] != hash_of(without(part, "hash")):
            yield f"{name} was changed"

    messages = pack["messages"]
    first = max(messages[0]["seq"], 1) if messages and pack["partial"] else 1
    for expected, message in enumerate(messages, first):
        if message["seq"] != expected:
            yield f"Message {message['seq']} stands where message {expected} should"
            break

    sources = {source["hash"] for message in messages for source in message["usedSources"]}
    if pack["counts"] != {"messages": len(messages), "sources": len(sources), "packets": len(pack["packets"])}:
        yield "The counts do not agree with the content"


def _hashed_parts(pack: Json) -> Iterator[tuple[str, Json]]:
    yield "The session", pack["session"]
    for message in pack["messages"]:
        yield f"Message {message['seq']}", message
        for number, source in enumerate(message["usedSources"], 1):
            yield f"Source {number} of message {message['seq']}", source
    for packet in pack["packets"]:
        yield f"Packet {packet['id']!r}", packet


def _check_hash(pack: Json) -> Iterator[str]:
    if pack["hash"] != hash_of(without(pack, "hash", "generatedAt", "proof")):
        yield "The pack's hash is not that of its content"


def _check_entry(pack: Json) -> Iterator[str]:
    proof = pack["proof"]
    entry = proof["entry"]
    if entry["type"] != "pack.exported":
        yield "The ledger entry is not that of an export"
    if not pack["profile"] == entry["profile"] == proof["checkpoint"]["profile"]:
        yield "The pack, the ledger entry and the checkpoint are not of one profile"
    commitment = hmac.new(bytes.fromhex(proof["salt"]), pack["hash"].encode(), sha256).hexdigest()
    if entry["payload"] is None or entry["payload"]["commitment"] != commitment:
        yield "The ledger entry does not commit to this pack"


def _check_inclusion(proof: Json) -> Iterator[str]:
    entry, checkpoint = proof["entry"], proof["checkpoint"]
    path = [bytes.fromhex(node) for node in proof["path"]]
    if not is_included(canonical(entry), entry["seq"] - 1, checkpoint["size"], path, bytes.fromhex(checkpoint["root"])):
        yield "The ledger entry is not in the checkpoint's tree"


def _check_signature(checkpoint: Json) -> Iterator[str]:
    try:
        public_key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(checkpoint["publicKey"]))
        public_key.verify(bytes.fromhex(checkpoint["signature"]), canonical(without(checkpoint, "signature")))
    except (InvalidSignature, ValueError):
        yield "The checkpoint's signature does not hold"


def _check_signer(checkpoint: Json, key: str | None) -> Iterator[str]:
    if key is not None and key.lower() not in (_fingerprint(checkpoint), checkpoint["publicKey"]):
        yield f"The signer is {_fingerprint(checkpoint)}, not the one expected"


def _fingerprint(checkpoint: Json) -> str:
    return sha256(bytes.fromhex(checkpoint["publicKey"])).hexdigest()
