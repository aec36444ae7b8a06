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
  private final Line line;
  private final RecordCipher sealer;
  private final RecordCipher opener;

  private Insider(World world, Line line, Session session, RecordCipher out, RecordCipher in) {
    this.world = world;
    this.line = line;
    this.session = session;
    this.sealer = out;
    this.opener = in;
  }

  /** Connects to the world's instance, and stops just short of the first record. */
  public static Insider client(World world, Proposal proposal) {
    Line line = Line.toInstance(world);
    Initiator initiator = world.time.await(Initiator.start(party(world), proposal, null));
    line.send(initiator.pub());
    Agreement agreement = world.time.await(initiator.finish(line.next()));
    ClientSession session = new ClientSession(agreement, world.time.now());
    ConnectionKeys keys = session.firstKeys();
    return new Insider(world, line, session, keys.fromClient(), keys.fromInstance());
  }

  /** Answers the PUB of the first client that dials an impersonated world. */
  public static Insider instance(World world) {
    Line line = Line.toClient(world);
    Responder responder = world.responder();
    var accepted =
        (Responder.Accepted) world.time.await(responder.answer((Message.Pub) line.next(), null));
    line.send(accepted.message());
    var pending = InstanceSession.Unconfirmed.of(accepted.agreement(), world.time.now());
    ConnectionKeys keys = pending.keys();
    return new Insider(world, line, pending.session(), keys.fromInstance(), keys.fromClient());
  }

  /** Returns the head of a call with its whole body. */
  public static Frame.Call call(long number, String body) {
    byte[] bytes = body.getBytes(UTF_8);
    return new Frame.Call(
        number, false, 60_000, "echo", Map.of(), new Frame.Body(bytes.length, Slice.of(bytes)));
  }

  /** Returns a true signature for such a call. */
  public Frame.Sign sign(long number, String body, long age) {
    BodyDigest digest = new BodyDigest(session.suite(), body.getBytes(UTF_8), false);
    Content content = new Content(number, "echo", Map.of(), 0, digest, null);
    return session.notary().sign(Frame.Sign.BATCH, age, List.of(content)).frame();
  }

  /** Returns a client's true request to renew the session. */
  public Frame.Renew renewal() {
    Agreement.Summary old = session.agreement();
    Initiator initiator = world.time.await(Initiator.start(party(world), old.proposal(), old));
    return new Frame.Renew(Slice.of(initiator.pub().encode()));
  }

  public Wire wire() {
    return ((Line.OnWire) line).end().wire();
  }

  /** Sends frames in one record, or in one group. */
  public void send(Frame... frames) {
    Writer record = new Writer();
    Arrays.stream(frames).forEach(frame -> frame.write(record));
    sendRaw(record.toArray());
  }

  /** Sends any bytes in the place of frames. */
  public void sendRaw(byte[] frames) {
    line.records(frames).forEach(this::seal);
  }

  /** Seals any bytes as one record. In a datagram, they stand in the place of items. */
  public void seal(byte[] plaintext) {
    line.seal(sealer, plaintext);
  }

  /** Lets time pass, and returns the frames that have come on a wire. */
  public List<Frame> frames() {
    world.settle();
    List<Frame> frames = new ArrayList<>();
    while (!((Line.OnWire) line).end().inbox.isEmpty()) {
      Reader in = new Reader(opener.openRecord((Message.Sealed) line.next()).copy());
      while (in.hasMore()) {
        frames.add(Frame.read(in));
      }
    }
    return frames;
  }

  private static Party party(World world) {
    return world.party(world.clientKeys, () -> Duration.ZERO);
  }
}
