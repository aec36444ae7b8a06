package io.graphene.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A peer that holds real keys and completes a handshake, then sends whatever frames a test likes.
 */
public final class Insider {
  public final Session session;
  private final World world;
  private final Wire.End end;
  private final RecordCipher sealer;
  private final RecordCipher opener;

  private Insider(World world, Wire.End end, Session session, ConnectionKeys keys) {
    this.world = world;
    this.end = end;
    this.session = session;
    this.sealer = end.isClient() ? keys.fromClient() : keys.fromInstance();
    this.opener = end.isClient() ? keys.fromInstance() : keys.fromClient();
  }

  /** Connects to the world's instance, and stops just short of the first record. */
  public static Insider client(World world, Proposal proposal) {
    Wire.End end = world.dial().client;
    Party party = world.party(world.clientKeys, () -> Duration.ZERO);
    Initiator initiator = world.time.await(Initiator.start(party, proposal, null));
    end.send(Slice.of(initiator.pub().encode()));
    Agreement agreement = world.time.await(initiator.finish(next(world, end)));
    ClientSession session = new ClientSession(agreement, world.time.now());
    return new Insider(world, end, session, session.firstKeys());
  }

  /** Answers the PUB of the first client that dials an impersonated world. */
  public static Insider instance(World world) {
    world.time.until(() -> !world.wires.isEmpty());
    Wire.End end = world.lastWire().instance;
    Responder responder = world.responder();
    var accepted =
        (Responder.Accepted)
            world.time.await(responder.answer((Message.Pub) next(world, end), null));
    end.send(Slice.of(accepted.message().encode()));
    var pending = InstanceSession.Unconfirmed.of(accepted.agreement(), world.time.now());
    return new Insider(world, end, pending.session(), pending.keys());
  }

  /** Returns the head of a call with its whole body. */
  public static Frame.Call call(long number, String body) {
    byte[] bytes = body.getBytes(UTF_8);
    return new Frame.Call(
        number, false, 60_000, "echo", Map.of(), new Frame.Body(bytes.length, Slice.of(bytes)));
  }

  /** Returns a true signature for such a call. */
  public Frame.Sign sign(long number, String body, long age) {
    BodyDigest digest = new BodyDigest(session.suite(), body.getBytes(UTF_8));
    Content content = new Content(number, "echo", Map.of(), 0, digest, null);
    return session.notary().sign(Frame.Sign.BATCH, age, List.of(content)).frame();
  }

  public Wire wire() {
    return end.wire();
  }

  /** Sends frames in one record. */
  public void send(Frame... frames) {
    Writer record = new Writer();
    Arrays.stream(frames).forEach(frame -> frame.write(record));
    sendRaw(record.toArray());
  }

  /** Seals any bytes as one record. */
  public void sendRaw(byte[] plaintext) {
    MessageType type = end.isClient() ? MessageType.REQ : MessageType.RES;
    end.send(sealer.sealRecord(type, false, Slice.of(plaintext)));
  }

  /** Lets time pass, and returns the frames that have come. */
  public List<Frame> frames() {
    world.settle();
    List<Frame> frames = new ArrayList<>();
    while (!end.inbox.isEmpty()) {
      Reader in = new Reader(opener.openRecord((Message.Sealed) next(world, end)).copy());
      while (in.hasMore()) {
        frames.add(Frame.read(in));
      }
    }
    return frames;
  }

  private static Message next(World world, Wire.End end) {
    world.time.until(() -> !end.inbox.isEmpty());
    return Message.decode(Slice.of(end.inbox.remove()));
  }
}
