"""The client's half of the section "PUB and ACK"."""

import os
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey
from noise.backends.default import noise_backend
from noise.noise_protocol import NoiseProtocol
from noise.state import HandshakeState

from .keys import Credentials, Delegation, Identity, Pins, public_key
from .schedule import SUITE, blake, first_chain
from .wire import (
    Message,
    ProtocolError,
    Reader,
    RefusedError,
    flag,
    number,
    require,
    sized,
    sized_list,
    text,
)

VERSION = b"\x01"
PINNED_EPOCH = 1
CLOCK_SKEW = 300_000


@dataclass(frozen=True)
class Ephemerals:
    """Everything random in a PUB."""

    x25519: bytes = field(default_factory=lambda: os.urandom(32))
    ml_kem: MLKEM768PrivateKey = field(default_factory=MLKEM768PrivateKey.generate)
    temporary_key: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate)


@dataclass
class Session:
    client: Credentials
    instance: Credentials
    temporary_key: Ed25519PrivateKey
    hash: bytes
    route: bytes
    chain: bytes
    salt_key: bytes


def binding(h: bytes, said: bytes) -> bytes:
    renewed = b""
    return blake(text("graphene binding") + sized(h) + sized(renewed) + sized(said))


class Handshake:
    """Makes `pub`, and turns the answer to it into a session."""

    def __init__(self, me: Identity, pins: Pins, peer: str, now: int, fresh: Ephemerals) -> None:
        self._pins, self._peer, self._fresh = pins, peer, fresh
        self._noise = NoiseProtocol(b"Noise_NK_25519_AESGCM_BLAKE2b", noise_backend)
        self._noise.initiator = True
        self._state = HandshakeState.initialize(
            self._noise,
            initiator=True,
            prologue=text("graphene") + VERSION + number(PINNED_EPOCH),
            e=self._noise.keypair_class.from_private_bytes(fresh.x25519),
            rs=self._noise.keypair_class.from_public_bytes(pins.sealing_keys[peer]),
        )
        self._noise.handshake_state = self._state
        self._noise.symmetric_state = self._state.symmetric_state
        # A payload signs the h that it is sealed under. MixKey leaves h alone, so that is B(h, e).
        h = blake(self._state.symmetric_state.h + self._state.e.public_bytes)
        share = fresh.ml_kem.public_key().public_bytes_raw()
        offer = sized(SUITE) + flag(True) + sized_list([share]) + sized_list([])
        keys = [public_key(fresh.temporary_key)]
        delegation = Delegation(False, me.record.name, me.record.id, peer, keys, now)
        bound = binding(h, offer)
        signatures = [me.root_key.sign(delegation.delegated(bound))]
        self._mine = Credentials(me.record, delegation, bound, signatures)

        message = bytearray()
        payload = sized(offer) + delegation.encode() + sized_list(signatures)
        self._state.write_message(payload, message)
        self.pub = Message.PUB.of(b"\r\n" + VERSION + number(PINNED_EPOCH) + message)

    def finish(self, kind: int, body: bytes, now: int) -> Session:
        if kind == Message.ERR:
            r = Reader(body)
            if not r.flag():
                raise RefusedError(r.u8())
            body = body[1:]
        else:
            require(kind == Message.ACK, "the answer to PUB is neither ACK nor ERR")
        h = blake(self._state.symmetric_state.h + body[:32])
        payload = bytearray()
        try:
            k1, k2 = self._state.read_message(body, payload)
        except (InvalidTag, ValueError) as e:
            raise ProtocolError("the answer to PUB does not open") from e

        r = Reader(bytes(payload))
        if not r.flag():
            raise r.refusal()
        acceptance, delegation, signatures = r.sized(), Delegation.read(r), r.sized_list()
        r.end()
        record = self._pins.record(delegation.signer_id)
        theirs = Credentials(record, delegation, binding(h, acceptance), signatures)
        self._check(theirs, now)

        r = Reader(acceptance)
        signed, shares, route = r.flag(), r.sized_list(), r.raw(8)
        _lifetime, _largest_body = r.number(), r.number()
        r.end()
        require(signed and len(shares) == 1, "the acceptance does not match the offer")
        final_hash = self._noise.handshake_hash
        secrets = [k1.k, k2.k, self._fresh.ml_kem.decapsulate(shares[0])]
        chain, salt_key = first_chain(final_hash, secrets)
        key = self._fresh.temporary_key
        return Session(self._mine, theirs, key, final_hash, route, chain, salt_key)

    def _check(self, theirs: Credentials, now: int) -> None:
        theirs.check()
        delegation = theirs.delegation
        require(delegation.by_instance, "the delegation is a client's")
        require(delegation.signer == self._peer, "another name answered")
        require(delegation.peer == self._mine.record.name, "the ACK is for another name")
        require(len(delegation.temporary_keys) == 1, "the suite has one layer")
        require(abs(delegation.date - now) <= CLOCK_SKEW, "the clocks disagree")
