package io.graphene.vectors;

import static io.graphene.vectors.ScriptedRandom.promise;
import static io.graphene.vectors.Vectors.bytes;
import static io.graphene.vectors.Vectors.number;
import static io.graphene.vectors.Vectors.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.datagram.KnownDatagrams;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.handshake.Terms;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.session.SessionTable;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.PinnedDirectory;
import io.graphene.internal.trust.PinnedIdentity;
import io.graphene.internal.trust.Pins;
import io.graphene.internal.trust.Role;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Plays both sides of one session with the product's code and the vectors' inputs, and prints each
 * result as {@code name=hex}. It needs a JVM of its own, without native code.
 */
public final class KnownAnswers {
  private static final SuiteSpec SUITE = SuiteSpec.DEFAULT;

  private final Instant date = Instant.ofEpochMilli(number("identities/date"));
  private final PinnedIdentity checkout = identity("client");
  private final PinnedIdentity orders = identity("instance");
  private final Terms terms =
      new Terms(
          ByteBuffer.wrap(bytes("handshake/route")).getLong(),
          Duration.ofMillis(number("handshake/lifetime")),
          (int) number("handshake/largestBody"));
  private final SessionTable table = new SessionTable(1);
  private Message.Pub pub;
  private ClientSession client;
  private InstanceSession.Unconfirmed instance;

  private KnownAnswers() {}

  public static void main(String[] args) {
    ScriptedRandom.install();
    KnownAnswers answers = new KnownAnswers();
    answers.handshake();
    answers.refusals();
    answers.firstCall();
    answers.reconnection();
    answers.datagrams();
    bodyDigests();
  }

  private PinnedIdentity identity(String side) {
    promise("SigningKey", "identities/" + side + "RootSeed");
    List<SigningKey> keys = Credentials.generateKeys(SUITE);
    String name = text("identities/" + side + "Name");
    KeyRecord record =
        KeyRecord.issue(name, Role.MEMBER, Signatures.publicHalves(keys), date, keys);
    print("identities/" + side + "Record", record.encode());
    print("identities/" + side + "KeyId", HexFormat.of().parseHex(record.id().toString()));
    X25519Key sealing = X25519Key.of(new Secret(bytes("identities/sealingSecret")));
    return new PinnedIdentity(new Credentials(record, keys), sealing);
  }

  private void handshake() {
    print("identities/sealingKey", orders.sealingSecret().publicValue());
    promise("X25519Key", "handshake/clientEphemeral");
    promise("MlKemShare", "handshake/mlKemSeed");
    promise("SigningKey", "handshake/clientTemporarySeed");
    Initiator initiator =
        Initiator.start(party(checkout), new Proposal(orders.name(), SUITE, true), null).join();
    pub = initiator.pub();
    print("handshake/pub", pub.encode());

    promise("X25519Key", "handshake/instanceEphemeral");
    promise("MlKemShare", "handshake/mlKemMessage");
    promise("SigningKey", "handshake/instanceTemporarySeed");
    var accepted = (Responder.Accepted) answerPub(name -> true);
    print("handshake/ack", accepted.message().encode());

    Agreement agreement = initiator.finish(accepted.message()).join();
    print("handshake/clientBinding", agreement.own().binding());
    print("handshake/instanceBinding", agreement.peer().proof().binding());
    print("handshake/hash", agreement.hash());
    print("handshake/chain", agreement.chains().get(0).expose());
    print("handshake/saltKey", agreement.saltKeys().get(0).expose());
    client = new ClientSession(agreement, 0);
    instance = InstanceSession.Unconfirmed.of(accepted.agreement(), 0);
  }

  private void refusals() {
    promise("X25519Key", "refusals/instanceEphemeral");
    Responder.Answer refused =
        answerPub(name -> {
          throw new GrapheneException(Reason.NOT_ALLOWED, text("refusals/text"));
        });
    print("refusals/sealedErr", refused.message().encode());
    print("refusals/clearErr", new Message.ClearErr(Reason.WRONG_SERVER).encode());
    print("refusals/probe", Message.Recon.probe().encode());
    print("refusals/exp", new Message.Exp(terms.route(), Health.READY).encode());
  }

  private void firstCall() {
    ConnectionKeys keys = client.firstKeys();
    Map<String, String> headers = Map.of("trace", text("firstCall/traceHeader"));
    byte[] body = text("firstCall/requestBody").getBytes(UTF_8);
    Content request = content(1, headers, body);
    Notary.Batch signed = client.notary().sign(0, number("firstCall/requestAge"), List.of(request));
    Writer frames = new Writer();
    call(request, number("firstCall/deadline"), body).write(frames);
    signed.frame().write(frames);
    print("firstCall/requestLeaf", HexFormat.of().parseHex(signed.receipts().get(0).id()));
    print("firstCall/req", keys.fromClient().sealRecord(MessageType.REQ, false, frames.view()));

    Notary notary = instance.session().notary();
    byte[] answer = text("firstCall/responseBody").getBytes(UTF_8);
    int status = (int) number("firstCall/status");
    Content response =
        new Content(
            1,
            request.method(),
            Map.of(),
            status,
            BodyDigest.ofWhole(SUITE, answer, false),
            notary.verify(signed.frame(), List.of(request)).get(0));
    Notary.Batch reply = notary.sign(0, number("firstCall/responseAge"), List.of(response));
    frames = new Writer();
    new Frame.Reply(1, number("firstCall/lease"), status, Map.of(), whole(answer)).write(frames);
    reply.frame().write(frames);
    print("firstCall/responseLeaf", HexFormat.of().parseHex(reply.receipts().get(0).id()));
    RecordCipher instanceKey = instance.keys().fromInstance();
    print("firstCall/res", instanceKey.sealRecord(MessageType.RES, false, frames.view()));

    InstanceSession.Holder connection = () -> {};
    table.add(instance.session(), connection, 0);
    instance.session().run(connection, 1);
    keyUpdate(keys.fromClient());
  }

  private static void keyUpdate(RecordCipher key) {
    Writer ping = new Writer();
    new Frame.Ping().write(ping);
    while (key.counter() < 65_535) {
      key.sealRecord(MessageType.REQ, false, ping.view());
    }
    print("keyUpdate/req65535", key.sealRecord(MessageType.REQ, false, ping.view()));
    print("keyUpdate/req65536", key.sealRecord(MessageType.REQ, false, ping.view()));
  }

  private void reconnection() {
    promise("Reconnection", "reconnection/clientRandom");
    ClientSession.Reconnection reconnection = client.reconnect();
    print("reconnection/sessionKey", reconnection.recon().key().bytes());
    print("reconnection/recon", reconnection.recon().encode());

    byte[] body = text("reconnection/body").getBytes(UTF_8);
    List<Content> calls = LongStream.of(2, 3, 4).mapToObj(n -> content(n, Map.of(), body)).toList();
    Writer frames = new Writer();
    calls.forEach(each -> call(each, number("reconnection/deadline"), body).write(frames));
    Notary.Batch batch = client.notary().sign(0, number("reconnection/age"), calls);
    batch.frame().write(frames);
    print("reconnection/signature", batch.frame().signatures().get(0));
    RecordCipher earlyKey = reconnection.earlyKey();
    print("reconnection/earlyReq", earlyKey.sealRecord(MessageType.REQ, true, frames.view()));

    promise("SessionTable", "reconnection/instanceRandom");
    print("reconnection/ack", table.resume(reconnection.recon(), () -> {}, 0).ack().encode());
  }

  private void datagrams() {
    var datagrams = new KnownDatagrams(client, ByteBuffer.wrap(bytes("datagrams/id")).getLong());
    promise("Reconnection", "datagrams/clientRandom");
    ClientSession.Reconnection reconnection = client.reconnect();
    print("datagrams/opening", datagrams.opening(reconnection.recon(), reconnection.earlyKey()));
    promise("SessionTable", "datagrams/instanceRandom");
    Message.Ack ack = table.resume(reconnection.recon(), () -> {}, 0).ack();
    print(
        "datagrams/confirming", datagrams.confirming(reconnection.finish(ack).keys().fromClient()));
  }

  private static void bodyDigests() {
    for (int length : new int[] {0, 1, 65_536, 65_537, 1_000_000}) {
      byte[] body = new byte[length];
      for (int i = 0; i < length; i++) {
        body[i] = (byte) (i % 251);
      }
      print("bodyDigests/" + length, BodyDigest.ofWhole(SUITE, body, false).finish(0));
    }
  }

  private Responder.Answer answerPub(Predicate<String> allowed) {
    Admission admission = new Admission(allowed, Set.of(SUITE), false, false);
    return new Responder(party(orders), admission, terms).answer(pub, null).join();
  }

  private Party party(PinnedIdentity self) {
    return new Party(
        new PinnedDirectory(self, Pins.of(List.of(checkout, orders))),
        Clock.fixed(date, ZoneOffset.UTC),
        Runnable::run);
  }

  private static Content content(long call, Map<String, String> headers, byte[] body) {
    BodyDigest digest = BodyDigest.ofWhole(SUITE, body, false);
    return new Content(call, text("firstCall/method"), headers, 0, digest, null);
  }

  private static Frame call(Content call, long deadline, byte[] body) {
    return new Frame.Call(
        call.number(), false, deadline, call.method(), call.headers(), whole(body));
  }

  private static Frame.Body whole(byte[] body) {
    return new Frame.Body(body.length, Slice.of(body));
  }

  private static void print(String name, Slice value) {
    print(name, value.copy());
  }

  private static void print(String name, byte[] value) {
    System.out.println(name + "=" + HexFormat.of().formatHex(value));
  }
}
