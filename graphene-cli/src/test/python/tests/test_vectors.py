"""Derives docs/vectors.json from its inputs, by the page alone."""

import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from noise.connection import Keypair, NoiseConnection

from graphene.calls import Call, Request
from graphene.handshake import Ephemerals, Handshake, binding
from graphene.keys import Delegation, Identity, KeyRecord, Pins, public_key
from graphene.schedule import RecordKey, Step, blake, recon, req
from graphene.statements import batch, body_digest, node, root_from_path
from graphene.wire import Message, RefusedError, number, sized, sized_list, text

VECTORS = json.loads((Path(__file__).parents[5] / "docs/vectors.json").read_bytes())
PING = b"\x09"
PROBE = b"\x02"

pytestmark = pytest.mark.filterwarnings("ignore:One of ephemeral keypairs is already set")


class Section:
    def __init__(self, name):
        self.values = VECTORS[name]

    def __getitem__(self, name):
        return self.values[name]

    def hex(self, name):
        return bytes.fromhex(self.values[name])

    def expect(self, **answers):
        for name, value in answers.items():
            assert value.hex() == self.values[name], name


IDENTITIES, HANDSHAKE = Section("identities"), Section("handshake")
DATE, ROUTE = IDENTITIES["date"], HANDSHAKE.hex("route")


def identity(side):
    key = Ed25519PrivateKey.from_private_bytes(IDENTITIES.hex(f"{side}RootSeed"))
    fields = IDENTITIES[f"{side}Name"], 1, [public_key(key)], DATE
    signature = key.sign(text("graphene key record") + KeyRecord(*fields, []).fields())
    return Identity(KeyRecord(*fields, [signature]), key)


CLIENT, INSTANCE = identity("client"), identity("instance")
PINS = Pins(
    {each.record.id: each.record for each in (CLIENT, INSTANCE)},
    {INSTANCE.record.name: IDENTITIES.hex("sealingKey")},
)
ML_KEM = MLKEM768PrivateKey.from_seed_bytes(HANDSHAKE.hex("mlKemSeed"))


def start():
    temporary = Ed25519PrivateKey.from_private_bytes(HANDSHAKE.hex("clientTemporarySeed"))
    fresh = Ephemerals(HANDSHAKE.hex("clientEphemeral"), ML_KEM, temporary)
    return Handshake(CLIENT, PINS, INSTANCE.record.name, DATE, fresh)


def finish(message):
    return start().finish(message[0], message[4:], DATE)


def instance_after_pub(ephemeral):
    noise = NoiseConnection.from_name(b"Noise_NK_25519_AESGCM_BLAKE2b")
    noise.set_as_responder()
    noise.set_prologue(text("graphene") + b"\x01\x01")
    noise.set_keypair_from_private_bytes(Keypair.STATIC, IDENTITIES.hex("sealingSecret"))
    noise.set_keypair_from_private_bytes(Keypair.EPHEMERAL, ephemeral)
    noise.start_handshake()
    return noise, noise.read_message(HANDSHAKE.hex("pub")[8:])


def x25519_public(secret):
    return X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def step(index):
    current = Step.take(ROUTE, HANDSHAKE.hex("chain"))
    for _ in range(index):
        current = Step.take(ROUTE, current.next_chain)
    return current


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return (crc ^ 0xFFFFFFFF).to_bytes(4)


def test_key_records_and_ids():
    IDENTITIES.expect(
        clientRecord=CLIENT.record.encode(),
        clientKeyId=CLIENT.record.id,
        instanceRecord=INSTANCE.record.encode(),
        instanceKeyId=INSTANCE.record.id,
        sealingKey=x25519_public(IDENTITIES.hex("sealingSecret")),
    )


def test_pub_ack_and_the_key_schedule():
    ephemeral, ciphertext = HANDSHAKE.hex("instanceEphemeral"), HANDSHAKE.hex("mlKemCiphertext")
    noise, pub_payload = instance_after_pub(ephemeral)
    terms = ROUTE + number(HANDSHAKE["lifetime"]) + number(HANDSHAKE["largestBody"])
    acceptance = b"\x01" + sized_list([ciphertext]) + terms
    temporary = Ed25519PrivateKey.from_private_bytes(HANDSHAKE.hex("instanceTemporarySeed"))
    me = INSTANCE.record
    delegation = Delegation(True, me.name, me.id, CLIENT.record.name, [public_key(temporary)], DATE)
    h = blake(noise.noise_protocol.symmetric_state.h + x25519_public(ephemeral))
    signature = INSTANCE.root_key.sign(delegation.delegated(binding(h, acceptance)))
    payload = b"\x01" + sized(acceptance) + delegation.encode() + sized_list([signature])
    ack = Message.ACK.of(bytes(noise.write_message(payload)))
    session = finish(ack)

    HANDSHAKE.expect(
        clientBinding=session.client.binding,
        pubPayload=pub_payload,
        pub=start().pub,
        instanceBinding=session.instance.binding,
        ackPayload=payload,
        ack=ack,
        k1=noise.noise_protocol.cipher_state_decrypt.k,
        k2=noise.noise_protocol.cipher_state_encrypt.k,
        mlKemSecret=ML_KEM.decapsulate(ciphertext),
        hash=session.hash,
        chain=session.chain,
        saltKey=session.salt_key,
    )


def test_refusals():
    refusals = Section("refusals")
    noise, _ = instance_after_pub(refusals.hex("instanceEphemeral"))
    sealed = noise.write_message(b"\x00\x07" + text(refusals["text"]))

    refusals.expect(
        sealedErr=Message.ERR.of(b"\x01" + sealed),
        clearErr=Message.ERR.of(b"\x00\x04"),
        probe=Message.RECON.of(bytes(80)),
        exp=Message.EXP.of(ROUTE + b"\x01"),
    )
    with pytest.raises(RefusedError, match="reason 7: not today"):
        finish(refusals.hex("sealedErr"))
    with pytest.raises(RefusedError, match="reason 4"):
        finish(refusals.hex("clearErr"))


def test_the_first_call():
    first = Section("firstCall")
    client_key, instance_key = step(0).full_keys(b"", b"")
    body, headers = first["requestBody"].encode(), {"trace": first["traceHeader"]}
    session = finish(HANDSHAKE.hex("ack"))
    call = Call(session, 1, Request(first["method"], body, headers), first["requestAge"])
    (frames,) = call.records(first["deadline"] - first["requestAge"])
    res = first.hex("res")
    reply = RecordKey(instance_key).open(res[:5], res[5:])
    response = call.response(iter([reply]), PINS)

    assert response.body.decode() == first["responseBody"]
    assert response.receipt.statement.status == first["status"]
    first.expect(
        stepSecret=step(0).secret,
        nextChain=step(0).next_chain,
        clientKey=client_key,
        instanceKey=instance_key,
        requestStatement=call.statement.encode(),
        requestLeaf=call.statement.leaf,
        requestFrames=frames,
        req=req(RecordKey(client_key), frames, early=False),
        responseStatement=response.receipt.statement.encode(),
        responseLeaf=response.receipt.statement.leaf,
        responseFrames=reply,
    )


def test_a_key_changes_after_65536_records():
    key = RecordKey(Section("firstCall").hex("clientKey"))
    key.counter = 65_535

    Section("keyUpdate").expect(
        req65535=req(key, PING, early=False), nextKey=key.key, req65536=req(key, PING, early=False)
    )


def test_a_reconnection_with_a_batch_of_three_calls():
    again = Section("reconnection")
    session, body = finish(HANDSHAKE.hex("ack")), again["body"].encode()
    request = Request(Section("firstCall")["method"], body)
    leaves = [Call(session, n, request, again["age"]).statement.leaf for n in (2, 3, 4)]
    root = node(node(leaves[0], leaves[1]), leaves[2])
    signature = session.temporary_key.sign(batch(3, root))
    fields = number(again["deadline"]) + text(request.method) + b"\x00" + number(len(body))
    frames = b"".join(b"\x01" + number(n) + fields + sized(body) for n in (2, 3, 4))
    frames += b"\x05\x00" + number(again["age"]) + sized_list([signature])
    client_random, instance_random = again.hex("clientRandom"), again.hex("instanceRandom")
    early = RecordKey(step(1).early_key(client_random))
    client_key, instance_key = step(1).full_keys(client_random, instance_random)
    last_call_run = RecordKey(instance_key).seal(instance_random, number(1))

    assert root_from_path(leaves[1], 1, 3, [leaves[0], leaves[2]]) == root
    assert root_from_path(leaves[2], 2, 3, [node(leaves[0], leaves[1])]) == root
    again.expect(
        sessionKey=step(1).session_key,
        stepSecret=step(1).secret,
        earlyKey=early.key,
        recon=recon(step(1), client_random, early),
        leaves=b"".join(leaves),
        root=root,
        signature=signature,
        earlyFrames=frames,
        earlyReq=req(early, frames, early=True),
        clientKey=client_key,
        instanceKey=instance_key,
        ack=Message.ACK.of(instance_random + last_call_run),
    )


def test_datagrams():
    udp = Section("datagrams")
    connection, client_random = udp.hex("id"), udp.hex("clientRandom")
    early = RecordKey(step(2).early_key(client_random))
    full = RecordKey(step(2).full_keys(client_random, udp.hex("instanceRandom"))[0])

    def probe(phase, key):
        record = phase * 2**36 + key.counter
        return number(record) + key.seal(connection + record.to_bytes(8), PROBE)

    clear = b"\xda" + ROUTE + connection + b"\x00\x01" + sized(recon(step(2), client_random, early))
    udp.expect(
        earlyKey=early.key,
        opening=clear + crc32c(clear) + probe(0, early),
        clientKey=full.key,
        confirming=b"\xd8" + ROUTE + connection + probe(1, full),
    )


def test_body_digests():
    digests = Section("bodyDigests")
    bodies = {length: bytes(i % 251 for i in range(int(length))) for length in digests.values}

    digests.expect(**{length: body_digest(body) for length, body in bodies.items()})


def test_the_key_schedule_of_two_layers():
    diverse = Section("diverse2")
    layers = hashes.BLAKE2b(64), hashes.SHA3_512()

    def hkdf(layer, label, secret):
        return HKDF(layers[layer], 64, diverse.hex("hash"), text(label) + number(layer)).derive(
            secret
        )

    noise = sized(HANDSHAKE.hex("k1")) + sized(HANDSHAKE.hex("k2"))
    secrets = noise, sized(HANDSHAKE.hex("mlKemSecret"))
    stretched = [hkdf(j, "graphene family", secret) for j, secret in enumerate(secrets)]
    for i in range(2):
        portions = b"".join(sized(each[32 * i : 32 * i + 32]) for each in stretched)
        keys = hkdf(i, "graphene session", portions)
        diverse.expect(**{f"chain{i}": keys[:32], f"saltKey{i}": keys[32:]})
