"""Sessions over TCP, and the section "RECON". Each call has a connection of its own."""

import os
import socket
import time
from collections.abc import Iterator

from .calls import Call, Request, Response
from .handshake import Ephemerals, Handshake, Session
from .keys import Identity, Pins
from .schedule import RecordKey, Step, recon, req
from .wire import Message, Reader, parse, require

TIMEOUT_SECONDS = 30
LARGEST_BODY = 65_792


class ExpiredError(Exception):
    """The instance answered a RECON with EXP. The next call makes a new session."""


class Link:
    """Messages on a TCP connection."""

    def __init__(self, address: tuple[str, int]) -> None:
        self._socket = socket.create_connection(address, TIMEOUT_SECONDS)
        self._input = self._socket.makefile("rb")

    def send(self, message: bytes) -> None:
        self._socket.sendall(message)

    def receive(self) -> tuple[int, bytes]:
        header = self._read(4)
        length = int.from_bytes(header[1:])
        require(length <= LARGEST_BODY, "a message is too long")
        return header[0], self._read(length)

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def _read(self, count: int) -> bytes:
        data = self._input.read(count)
        require(len(data) == count, "the connection was cut")
        return data


class Client:
    def __init__(self, me: Identity, pins: Pins, peer: str) -> None:
        self._me, self._pins, self._peer = me, pins, peer
        self.session: Session | None = None
        self._started = 0.0
        self._calls = 0

    def call(self, link: Link, request: Request) -> Response:
        """Makes a call on a new link: after a handshake at first, and later with a RECON."""
        if self.session is None:
            session = self._handshake(link)
            client_key, instance_key = map(RecordKey, _step(session).full_keys(b"", b""))
            call = self._send(link, session, request, client_key, early=False)
        else:
            step, client_random = _step(self.session), os.urandom(16)
            early_key = RecordKey(step.early_key(client_random))
            link.send(recon(step, client_random, early_key))
            # No call is ever sent twice, so any may go early. An EXP leaves its outcome unknown.
            call = self._send(link, self.session, request, early_key, early=True)
            instance_key = self._reconnected(link, step, client_random)
        return call.response(_records(link, instance_key), self._pins)

    def _handshake(self, link: Link) -> Session:
        handshake = Handshake(self._me, self._pins, self._peer, _now(), Ephemerals())
        link.send(handshake.pub)
        self.session = handshake.finish(*link.receive(), _now())
        self._started, self._calls = time.monotonic(), 0
        return self.session

    def _reconnected(self, link: Link, step: Step, client_random: bytes) -> RecordKey:
        kind, body = link.receive()
        if kind == Message.EXP:
            self.session = None
            raise ExpiredError
        require(kind == Message.ACK, "the answer to RECON is neither ACK nor EXP")
        instance_random = body[:16]
        instance_key = RecordKey(step.full_keys(client_random, instance_random)[1])
        _last_call_run = parse(instance_key.open(instance_random, body[16:]), Reader.number)
        return instance_key

    def _send(
        self, link: Link, session: Session, request: Request, key: RecordKey, *, early: bool
    ) -> Call:
        self._calls += 1
        call = Call(session, self._calls, request, int((time.monotonic() - self._started) * 1000))
        for frames in call.records(TIMEOUT_SECONDS * 1000):
            link.send(req(key, frames, early=early))
        return call


def _step(session: Session) -> Step:
    step = Step.take(session.route, session.chain)
    session.chain = step.next_chain
    return step


def _records(link: Link, key: RecordKey) -> Iterator[bytes]:
    while True:
        kind, body = link.receive()
        require(kind == Message.RES and body[:1] == b"\x00", "the message is not a RES")
        yield key.open(Message.RES.header(len(body)) + body[:1], body[1:])


def _now() -> int:
    return time.time_ns() // 1_000_000
