"""The section "Key records", delegations, and the files that hold pinned keys."""

import json
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from .schedule import blake
from .wire import ProtocolError, Reader, flag, number, parse, require, sized, sized_list, text

VALIDITY = 3_900_000


def public_key(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def check_signatures(keys: list[bytes], signatures: list[bytes], signed: bytes, what: str) -> None:
    require(len(keys) == len(signatures) > 0, f"{what} has the wrong count of signatures")
    for encoded, signature in zip(keys, signatures, strict=True):
        try:
            key = serialization.load_der_public_key(encoded)
            if not isinstance(key, Ed25519PublicKey):
                raise ProtocolError("this client knows only Ed25519")
            key.verify(signature, signed)
        except (InvalidSignature, ValueError) as e:
            raise ProtocolError(f"{what} has a false signature") from e


def key_id(keys: list[bytes]) -> bytes:
    return blake(text("graphene key id") + sized_list(keys))[:16]


@dataclass(frozen=True)
class KeyRecord:
    name: str
    role: int
    keys: list[bytes]
    issued: int
    signatures: list[bytes]

    @staticmethod
    def read(r: Reader) -> KeyRecord:
        return KeyRecord(r.text(), r.u8(), r.sized_list(), r.number(), r.sized_list())

    def fields(self) -> bytes:
        return text(self.name) + bytes([self.role]) + sized_list(self.keys) + number(self.issued)

    def encode(self) -> bytes:
        return self.fields() + sized_list(self.signatures)

    @property
    def id(self) -> bytes:
        return key_id(self.keys)


@dataclass(frozen=True)
class Delegation:
    by_instance: bool
    signer: str
    signer_id: bytes
    peer: str
    temporary_keys: list[bytes]
    date: int
    validity: int = VALIDITY

    @staticmethod
    def read(r: Reader) -> Delegation:
        return Delegation(
            r.flag(), r.text(), r.raw(16), r.text(), r.sized_list(), r.number(), r.number()
        )

    def encode(self) -> bytes:
        who = flag(self.by_instance) + text(self.signer) + self.signer_id + text(self.peer)
        return who + sized_list(self.temporary_keys) + number(self.date) + number(self.validity)

    def delegated(self, binding: bytes) -> bytes:
        return text("graphene delegation") + self.encode() + sized(binding)


@dataclass(frozen=True)
class Credentials:
    """The chain from a party's root keys to its temporary key."""

    record: KeyRecord
    delegation: Delegation
    binding: bytes
    root_signatures: list[bytes]

    @property
    def delegated(self) -> bytes:
        return self.delegation.delegated(self.binding)

    def check(self) -> None:
        record, delegation = self.record, self.delegation
        check_signatures(record.keys, self.root_signatures, self.delegated, "the delegation")
        require(
            (delegation.signer, delegation.signer_id) == (record.name, record.id),
            "the delegation is not this record's",
        )


@dataclass(frozen=True)
class Identity:
    record: KeyRecord
    root_key: Ed25519PrivateKey

    @staticmethod
    def load(folder: Path) -> Identity:
        stored = json.loads((folder / "identity.json").read_bytes())
        record = parse(b64decode(stored["record"]), KeyRecord.read)
        pem = (folder / f"key-{record.id.hex()}.pem").read_bytes()
        key = serialization.load_pem_private_key(pem, None)
        if not isinstance(key, Ed25519PrivateKey):
            raise ProtocolError("this client knows only Ed25519")
        return Identity(record, key)


@dataclass(frozen=True)
class Pins:
    records: dict[bytes, KeyRecord]
    sealing_keys: dict[str, bytes]

    @staticmethod
    def load(file: Path) -> Pins:
        pins = Pins({}, {})
        for pin in json.loads(file.read_bytes())["pins"]:
            record = parse(b64decode(pin["record"]), KeyRecord.read)
            signed = text("graphene key record") + record.fields()
            check_signatures(record.keys, record.signatures, signed, "a pinned record")
            pins.records[record.id] = record
            pins.sealing_keys[record.name] = b64decode(pin["sealingKey"])
        return pins

    def record(self, wanted: bytes) -> KeyRecord:
        require(wanted in self.records, "the key is not pinned")
        return self.records[wanted]
