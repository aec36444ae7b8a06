"""The section "Signatures"."""

import hashlib
from dataclasses import dataclass

from .keys import Credentials
from .schedule import SUITE, prf, short_hash
from .wire import Reader, flag, headers, number, require, sized, text

CHUNK = 65_536


def body_digest(body: bytes) -> bytes:
    chunks = (hashlib.sha256(body[at : at + CHUNK]).digest() for at in range(0, len(body), CHUNK))
    return short_hash(text("graphene body") + number(len(body)) + b"".join(chunks))


def context(signer: Credentials, recipient_id: bytes, final_hash: bytes) -> bytes:
    return short_hash(
        text("graphene context")
        + sized(short_hash(signer.delegated))
        + signer.record.id
        + recipient_id
        + sized(SUITE)
        + sized(final_hash)
        + flag(signer.delegation.by_instance)
    )


def salt(salt_key: bytes, call: int, *, response: bool) -> bytes:
    return prf(salt_key, text("graphene salt") + flag(response) + number(call))[:16]


@dataclass(frozen=True)
class Statement:
    context: bytes
    call: int
    date: int
    method: str
    headers: dict[str, str]
    status: int
    body_digest: bytes
    salt: bytes
    request: bytes

    @staticmethod
    def read(r: Reader) -> Statement:
        start = r.raw(32), r.number(), r.number(), r.text(), r.headers(), r.number()
        return Statement(*start, r.raw(32), r.raw(16), r.sized())

    def encode(self) -> bytes:
        return (
            self.context
            + number(self.call)
            + number(self.date)
            + text(self.method)
            + headers(self.headers)
            + number(self.status)
            + self.body_digest
            + self.salt
            + sized(self.request)
        )

    @property
    def leaf(self) -> bytes:
        return short_hash(b"\x00" + text("graphene call") + self.encode())


def node(left: bytes, right: bytes) -> bytes:
    return short_hash(b"\x01" + left + right)


def root_from_path(leaf: bytes, index: int, count: int, path: list[bytes]) -> bytes:
    """Follows an inclusion proof of RFC 9162."""
    require(0 <= index < count, "the leaf is outside its batch")
    if count == 1:
        require(not path, "the path is too long")
        return leaf
    require(bool(path), "the path is too short")
    left = 1 << (count - 1).bit_length() - 1
    if index < left:
        return node(root_from_path(leaf, index, left, path[:-1]), path[-1])
    return node(path[-1], root_from_path(leaf, index - left, count - left, path[:-1]))


def batch(count: int, root: bytes) -> bytes:
    """What a temporary key signs."""
    return text("graphene batch") + number(count) + sized(root)
