"""The section "Frames": one signed call and its reply."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from .handshake import Session
from .keys import Pins
from .receipt import Receipt
from .statements import Statement, batch, body_digest, context, salt
from .wire import ProtocolError, Reader, headers, number, require, sized, sized_list, text

PART = 32_768


class Frame(IntEnum):
    CALL = 1
    REPLY = 3
    DATA = 4
    SIGN = 5
    RESET = 6
    PONG = 10
    DRAIN = 12
    CLOSE = 13


@dataclass(frozen=True)
class Request:
    method: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Response:
    body: bytes
    receipt: Receipt


class Call:
    def __init__(self, session: Session, call: int, request: Request, age: int) -> None:
        self._session, self._call, self._request, self._age = session, call, request, age
        self.statement = Statement(
            context(session.client, session.instance.record.id, session.hash),
            call,
            session.client.delegation.date + age,
            request.method,
            request.headers,
            0,
            body_digest(request.body),
            salt(session.salt_key, call, response=False),
            b"",
        )

    def records(self, timeout: int) -> list[bytes]:
        """The frames of each REQ."""
        call, request, body = number(self._call), self._request, self._request.body
        start = call + number(self._age + timeout) + text(request.method) + headers(request.headers)
        records = [bytes([Frame.CALL]) + start + number(len(body)) + sized(body[:PART])]
        for at in range(PART, len(body), PART):
            records.append(bytes([Frame.DATA]) + call + sized(body[at : at + PART]))
        covers = number(0) if len(body) <= PART else call
        signature = self._session.temporary_key.sign(batch(1, self.statement.leaf))
        records[-1] += bytes([Frame.SIGN]) + covers + number(self._age) + sized_list([signature])
        return records

    def response(self, records: Iterator[bytes], pins: Pins) -> Response:
        """Reads RES records until the reply has verified."""
        reply: tuple[int, dict[str, str], int] | None = None
        body = b""
        for r in map(Reader, records):
            while r.has_more():
                match r.u8():
                    case Frame.REPLY if reply is None:
                        require(r.number() == self._call, "the reply is to another call")
                        _lease = r.number()
                        reply = r.number(), r.headers(), r.number()
                        body = r.sized()
                    case Frame.DATA if reply:
                        require(r.number() == self._call, "the data is for another call")
                        body += r.sized()
                    case Frame.SIGN if reply:
                        status, reply_headers, length = reply
                        require(r.number() in (0, self._call), "the signature is for another call")
                        require(len(body) == length, "the body has the wrong length")
                        receipt = self._receipt(status, reply_headers, body, r)
                        receipt.verify(pins)
                        return Response(body, receipt)
                    case Frame.RESET | Frame.CLOSE:
                        r.number(), r.flag()
                        raise r.refusal()
                    case Frame.PONG:
                        r.number()
                    case Frame.DRAIN:
                        pass
                    case other:
                        raise ProtocolError(f"frame {other} is out of place")
        raise ProtocolError("the connection was cut")

    def _receipt(self, status: int, fields: dict[str, str], body: bytes, sign: Reader) -> Receipt:
        session, me = self._session, self._session.client.record.id
        age, signatures = sign.number(), sign.sized_list()
        require(len(signatures) == 1, "the suite has one layer")
        statement = Statement(
            context(session.instance, me, session.hash),
            self._call,
            session.instance.delegation.date + age,
            self._request.method,
            fields,
            status,
            body_digest(body),
            salt(session.salt_key, self._call, response=True),
            self.statement.leaf,
        )
        # With one call in flight, a batch has one leaf.
        return Receipt(
            session.instance, me, session.hash, 0, 1, statement, self.statement, [], signatures[0]
        )
