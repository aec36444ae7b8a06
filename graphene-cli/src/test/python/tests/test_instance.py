"""Calls a real `graphene instance --echo`, which PythonClientTest starts.

GRAPHENE_FOLDER holds the identities, the pins and receipts that Java made. Receipts that are saved
there as true-*.json or false-*.json then go to `graphene receipt verify`, which must agree.
"""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from graphene.calls import Request
from graphene.client import Client, ExpiredError, Link
from graphene.keys import Identity, Pins
from graphene.receipt import Receipt
from graphene.wire import ProtocolError, RefusedError

FOLDER = Path(os.environ["GRAPHENE_FOLDER"])
ADDRESS = "127.0.0.1", int(os.environ["GRAPHENE_PORT"])
PINS = Pins.load(FOLDER / "pins.json")


class WatchedLink(Link):
    """Notes each message's type, and can flip one bit in the nth that it receives."""

    def __init__(self, spoil=None, at=0):
        super().__init__(ADDRESS)
        self.sent, self.received = [], []
        self._spoil, self._at = spoil, at

    def send(self, message):
        self.sent.append(message[0])
        super().send(message)

    def receive(self):
        kind, body = super().receive()
        if len(self.received) == self._spoil:
            body = flipped(body, self._at)
        self.received.append(kind)
        return kind, body


def flipped(data, at=0):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def new_client(member="checkout", pins=PINS):
    return Client(Identity.load(FOLDER / member), pins, "prod/orders")


def call(client, body=b"hello", link=None):
    with closing(link or WatchedLink()) as open_link:
        return client.call(open_link, Request("echo", body, {"trace": "7f3a", "city": "Zürich"}))


def test_a_handshake_and_then_reconnections_carry_signed_calls():
    client, links = new_client(), []
    for body in b"first", b"second", b"", b"past the window of", b"four", b"steps":
        links.append(WatchedLink())
        assert call(client, body, links[-1]).body == body

    assert bytes(links[0].sent + links[0].received).hex(" ") == "c1 c4 c2 c5"
    assert {bytes(link.sent + link.received).hex(" ") for link in links[1:]} == {"c3 c4 c2 c5"}


def test_a_body_of_many_records_has_a_signature_of_its_own():
    body = os.urandom(300_000)
    response = call(new_client(), body)

    assert response.body == body
    assert response.receipt.covers(body)


def test_a_used_step_gets_exp_and_the_next_call_a_new_session():
    client = new_client()
    call(client)
    chain = client.session.chain
    call(client)
    client.session.chain = chain

    with pytest.raises(ExpiredError):
        call(client)
    assert call(client).body == b"hello"


def test_a_stranger_is_refused_with_unknown_key():
    with pytest.raises(RefusedError, match="reason 5:"):
        call(new_client("stranger"))


def test_a_pub_for_another_sealing_key_is_refused_with_wrong_server():
    with pytest.raises(RefusedError, match="reason 4:"):
        call(new_client(pins=Pins(PINS.records, {"prod/orders": bytes(range(32))})))


@pytest.mark.parametrize("at", [0, 32, 600, -1])
def test_a_tampered_ack_is_rejected(at):
    client, link = new_client(), WatchedLink(spoil=0, at=at)
    with pytest.raises(ProtocolError, match="does not open"):
        call(client, link=link)

    assert client.session is None
    assert link.sent == [0xC1]


def test_an_ack_that_the_pinned_key_did_not_sign_is_rejected():
    other = Identity.load(FOLDER / "stranger").record.keys
    records = {key: replace(record, keys=other) for key, record in PINS.records.items()}

    with pytest.raises(ProtocolError, match="the delegation has a false signature"):
        call(new_client(pins=Pins(records, PINS.sealing_keys)))


@pytest.mark.parametrize(("message", "at"), [(0, 0), (0, -1), (1, 1), (1, -1)])
def test_a_tampered_answer_to_a_recon_is_rejected(message, at):
    client = new_client()
    call(client)

    with pytest.raises(ProtocolError, match="does not open"):
        call(client, link=WatchedLink(message, at))


def test_receipts_that_java_made_verify():
    receipts = [Receipt.from_json(file.read_text()) for file in FOLDER.glob("java-*.json")]
    for receipt in receipts:
        receipt.verify(PINS)
        assert receipt.covers(b"from Java")
        assert not receipt.covers(b"from java")

    assert {receipt.request is None for receipt in receipts} == {True, False}
    assert max(len(receipt.path) for receipt in receipts) > 1


def test_a_receipt_survives_json():
    receipt = call(new_client()).receipt

    assert Receipt.from_json(receipt.to_json()) == receipt
    (FOLDER / "true-response.json").write_text(receipt.to_json())


def stated(**changes):
    return lambda r: replace(r, statement=replace(r.statement, **changes))


def signer(r, **changes):
    return replace(r, signer=replace(r.signer, **changes))


FORGERIES = {
    "status": stated(status=1),
    "method": stated(method="pay"),
    "headers": stated(headers={"paid": "yes"}),
    "body": stated(body_digest=bytes(32)),
    "date": stated(date=0),
    "request": lambda r: replace(r, request=replace(r.request, body_digest=bytes(32))),
    "no-request": lambda r: replace(r, request=None),
    "recipient": lambda r: replace(r, recipient_id=flipped(r.recipient_id)),
    "session": lambda r: replace(r, handshake_hash=flipped(r.handshake_hash)),
    "index": lambda r: replace(r, index=1),
    "batch": lambda r: replace(r, batch_size=2, path=[bytes(32)]),
    "signature": lambda r: replace(r, signature=flipped(r.signature)),
    "binding": lambda r: signer(r, binding=flipped(r.signer.binding)),
    "root-signature": lambda r: signer(r, root_signatures=[flipped(r.signer.root_signatures[0])]),
    "name": lambda r: signer(r, record=replace(r.signer.record, name="prod/bank")),
    "peer": lambda r: signer(r, delegation=replace(r.signer.delegation, peer="prod/bank")),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_tampered_receipt_is_rejected(name):
    forged = FORGERIES[name](call(new_client()).receipt).to_json()

    with pytest.raises(ProtocolError):
        Receipt.from_json(forged).verify(PINS)
    (FOLDER / f"false-{name}.json").write_text(forged)
