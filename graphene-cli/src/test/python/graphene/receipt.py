"""The section "Receipts"."""

import json
from base64 import b64decode, b64encode
from dataclasses import dataclass

from .keys import Credentials, Delegation, KeyRecord, Pins, check_signatures
from .schedule import SUITE
from .statements import Statement, batch, body_digest, context, root_from_path
from .wire import parse, require


def _encode(value: bytes) -> str:
    return b64encode(value).decode()


def _decode(value: str) -> bytes:
    return b64decode(value, validate=True)


@dataclass(frozen=True)
class Receipt:
    signer: Credentials
    recipient_id: bytes
    handshake_hash: bytes
    index: int
    batch_size: int
    statement: Statement
    request: Statement | None
    path: list[bytes]
    signature: bytes

    def verify(self, pins: Pins) -> None:
        signer, statement, delegation = self.signer, self.statement, self.signer.delegation
        require(pins.record(signer.record.id) == signer.record, "the record is not the pinned one")
        signer.check()
        expected = context(signer, self.recipient_id, self.handshake_hash)
        require(statement.context == expected, "the statement is from another session")
        age = statement.date - delegation.date
        require(0 <= age <= delegation.validity, "the date is outside the delegation")
        require((self.request is not None) == delegation.by_instance, "the wrong side signed")
        named = self.request.leaf if self.request else b""
        require(statement.request == named, "the response answers another request")
        root = root_from_path(statement.leaf, self.index, self.batch_size, self.path)
        signed = batch(self.batch_size, root)
        check_signatures(delegation.temporary_keys, [self.signature], signed, "the batch")

    def covers(self, body: bytes) -> bool:
        return self.statement.body_digest == body_digest(body)

    @staticmethod
    def from_json(document: str) -> Receipt:
        fields = json.loads(document)
        require(fields["format"] == 1, "the receipt has another format")
        require(_decode(fields["suite"]) == SUITE, "this client knows only the default suite")
        require(len(fields["layers"]) == 1, "the suite has one layer")
        layer = fields["layers"][0]
        signer = Credentials(
            parse(_decode(fields["keyRecord"]), KeyRecord.read),
            parse(_decode(fields["delegation"]), Delegation.read),
            _decode(fields["binding"]),
            [_decode(signature) for signature in fields["rootSignatures"]],
        )
        return Receipt(
            signer,
            bytes.fromhex(fields["recipientKey"]),
            _decode(fields["handshakeHash"]),
            fields["index"],
            fields["batchSize"],
            parse(_decode(layer["statement"]), Statement.read),
            parse(_decode(layer["request"]), Statement.read) if "request" in layer else None,
            [_decode(sibling) for sibling in layer["path"]],
            _decode(layer["signature"]),
        )

    def to_json(self) -> str:
        layer = {
            "statement": _encode(self.statement.encode()),
            **({"request": _encode(self.request.encode())} if self.request else {}),
            "path": [_encode(sibling) for sibling in self.path],
            "signature": _encode(self.signature),
        }
        fields = {
            "format": 1,
            "keyRecord": _encode(self.signer.record.encode()),
            "delegation": _encode(self.signer.delegation.encode()),
            "binding": _encode(self.signer.binding),
            "rootSignatures": [_encode(signature) for signature in self.signer.root_signatures],
            "recipientKey": self.recipient_id.hex(),
            "suite": _encode(SUITE),
            "handshakeHash": _encode(self.handshake_hash),
            "index": self.index,
            "batchSize": self.batch_size,
            "layers": [layer],
        }
        return json.dumps(fields, indent=2)
