"""The key schedule, and the sections "The ratchet" and "Records"."""

import hashlib
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .wire import Message, ProtocolError, flag, number, sized, text

SUITE = bytes.fromhex("0101 01 01010302")
TAG = 16


def blake(data: bytes) -> bytes:
    """The page's `B`."""
    return hashlib.blake2b(data).digest()


def short_hash(data: bytes) -> bytes:
    """The page's `H`. It is not BLAKE2b with a 32-byte output."""
    return blake(data)[:32]


def prf(key: bytes, data: bytes) -> bytes:
    return hashlib.blake2b(data, key=key).digest()


def first_chain(final_hash: bytes, secrets: list[bytes]) -> tuple[bytes, bytes]:
    """The chain and salt key, from Noise's two keys and then each key exchange's secret."""
    hkdf = HKDF(hashes.BLAKE2b(64), 64, final_hash, text("graphene session") + number(0))
    output = hkdf.derive(b"".join(map(sized, secrets)))
    return output[:32], output[32:]


@dataclass(frozen=True)
class Step:
    """One step of the ratchet, which keys one connection."""

    session_key: bytes
    next_chain: bytes
    secret: bytes

    @staticmethod
    def take(route: bytes, chain: bytes) -> Step:
        name = hashlib.sha512(prf(chain, text("graphene session key"))).digest()
        output = prf(chain, text("graphene step"))
        return Step(route + name[:56], output[:32], output[32:])

    def early_key(self, client_random: bytes) -> bytes:
        return prf(self.secret, text("graphene early") + sized(client_random))[:32]

    def full_keys(self, client_random: bytes, instance_random: bytes) -> tuple[bytes, bytes]:
        """The client's key and the instance's."""
        randoms = sized(client_random) + sized(instance_random)
        output = prf(self.secret, text("graphene full") + randoms)
        return output[:32], output[32:]


class RecordKey:
    def __init__(self, key: bytes) -> None:
        self.key = key
        self.counter = 0

    def seal(self, associated: bytes, plaintext: bytes) -> bytes:
        cipher, nonce = self._next()
        return cipher.encrypt(nonce, plaintext, associated)

    def open(self, associated: bytes, sealed: bytes) -> bytes:
        cipher, nonce = self._next()
        try:
            return cipher.decrypt(nonce, sealed, associated)
        except InvalidTag as e:
            raise ProtocolError("a record does not open") from e

    def _next(self) -> tuple[AESGCM, bytes]:
        current = AESGCM(self.key), self.counter.to_bytes(12)
        self.counter += 1
        if self.counter % 65_536 == 0:
            self.key = prf(self.key, text("graphene next key"))[:32]
        return current


def recon(step: Step, client_random: bytes, early: RecordKey) -> bytes:
    fields = step.session_key + client_random
    return Message.RECON.of(fields + early.seal(text("graphene recon") + fields, b""))


def req(key: RecordKey, frames: bytes, *, early: bool) -> bytes:
    start = Message.REQ.header(1 + len(frames) + TAG) + flag(early)
    return start + key.seal(start, frames)
