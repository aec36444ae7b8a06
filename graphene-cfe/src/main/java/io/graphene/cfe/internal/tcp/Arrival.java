package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cfe.internal.pool.Instance;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.wire.Deframer;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** A client's connection, from its accept until it has an instance or has been turned away. */
final class Arrival implements Leg.Owner {
  private static final ThrottledLog REFUSALS = new ThrottledLog(Arrival.class);
  private static final ThrottledLog STRANGERS = new ThrottledLog(Arrival.class);
  private static final ThrottledLog ROUTINE = new ThrottledLog(Arrival.class);

  /** Just under the ten seconds that a client waits, so that it hears why. */
  static final long PATIENCE = SECONDS.toNanos(9);

  private static final long LINGER = SECONDS.toNanos(2);

  /** Past this many bytes held, the rest waits in the kernel. */
  private static final int MAX_HELD = 16 * 1024;

  private enum Phase {
    READING,
    PLACING,
    ANSWERED,
    GONE
  }

  final RelayLoop loop;
  final Leg client = new Leg(this);
  private final Deframer deframer = new Deframer();
  private Phase phase = Phase.READING;
  private long deadline;
  private int charged;
  private @Nullable Placement placement;

  // What is to reach the instance once there is one. This class releases it until then.
  private ByteBuf held = Unpooled.EMPTY_BUFFER;

  Arrival(RelayLoop loop, long now) {
    this.loop = loop;
    this.deadline = now + PATIENCE;
  }

  /** Returns how many of the client's bytes it has had to keep. */
  int charged() {
    return charged;
  }

  /** Joins the client to an instance, which may have said something already. */
  void splice(String id, Leg upstream, Instance instance, ByteBuf fromInstance) {
    ByteBuf fromClient = held;
    held = Unpooled.EMPTY_BUFFER;
    phase = Phase.GONE;
    new Splice(loop, id, client, upstream, instance).start(fromClient, fromInstance);
    loop.remove(this);
  }

  /** Tells the client that no instance has its session. */
  void expire() {
    loop.tally.expired.increment();
    ROUTINE.log(Level.DEBUG, () -> describe() + " has a route that no instance has");
    answerAsFrontEnd();
  }

  /** Turns the client away, and tells it why. */
  void refuse(Reason reason, String why) {
    loop.tally.refused.increment();
    Supplier<String> line = () -> describe() + " refused: " + reason + ": " + why;
    switch (reason) {
      case DRAINING, CONNECTION_LOST -> ROUTINE.log(Level.DEBUG, line);
      case OVERLOADED, UNREACHABLE -> REFUSALS.log(Level.WARN, line);
      default -> STRANGERS.log(Level.INFO, line);
    }
    answer(new Message.ClearErr(reason));
  }

  /** Closes at once, with a reason if the client has spoken and has had no answer. */
  void evict(Reason reason, String why) {
    if (isOwedAnswer()) {
      refuse(reason, why);
    }
    abort();
  }

  void tick(long now) {
    if (now - deadline < 0) {
      if (placement != null && phase == Phase.PLACING) {
        placement.tick(now);
      }
    } else if (!isOwedAnswer()) {
      abort();
    } else if (phase == Phase.PLACING) {
      refuse(Reason.UNREACHABLE, "no instance answered in time");
    } else {
      refuse(Reason.CONNECTION_LOST, "the first message stopped arriving");
    }
  }

  /** Closes a connection that has said nothing, since a drain has no reason to wait for it. */
  void closeIfSilent() {
    if (!isOwedAnswer()) {
      abort();
    }
  }

  @Override
  public void read(Leg leg, ByteBuf bytes) {
    try {
      if (phase == Phase.READING || phase == Phase.PLACING) {
        charged += bytes.readableBytes();
        loop.charge(bytes.readableBytes());
      }
      // Charging may have evicted this very connection.
      if (phase == Phase.READING) {
        readOpening(bytes.nioBuffer());
      } else if (phase == Phase.PLACING) {
        hold(bytes.nioBuffer());
      }
    } catch (GrapheneException e) {
      refuse(e.reason(), e.getMessage());
    } finally {
      bytes.release();
    }
  }

  @Override
  public void inputEnded(Leg leg) {
    // A client that has said all it has to say may still be listening for the answer.
    if (phase == Phase.READING) {
      abort();
    }
  }

  @Override
  public void closed(Leg leg) {
    abort();
  }

  private void readOpening(ByteBuffer bytes) {
    Message message = deframer.next(bytes);
    if (message == null) {
      return;
    }
    if (!(message instanceof Message.Opening opening)) {
      throw Reader.malformed(message.type() + " is out of place");
    }
    if (opening instanceof Message.Recon recon && recon.key().isProbe()) {
      answerAsFrontEnd();
      return;
    }
    deframer.trim();
    // A PUB may be offered to several instances, and what follows it goes only to the last.
    byte[] first = opening instanceof Message.Recon ? opening.encode() : new byte[0];
    held = client.channel().alloc().ioBuffer(first.length + bytes.remaining()).writeBytes(first);
    hold(bytes);
    Placement chosen =
        opening instanceof Message.Recon recon
            ? new ReconPlacement(this, recon)
            : new PubPlacement(this, (Message.Pub) opening);
    placement = chosen;
    loop.admit();
    phase = Phase.PLACING;
    chosen.start();
  }

  private void hold(ByteBuffer bytes) {
    if (held.writeBytes(bytes).readableBytes() > MAX_HELD) {
      client.setReading(false);
    }
  }

  private void answerAsFrontEnd() {
    // No instance has route 0, so it marks an EXP as a front end's own.
    Health health = loop.pool.hasReady() ? Health.READY : Health.NOT_READY;
    answer(new Message.Exp(0, loop.isDraining() ? Health.DRAINING : health));
  }

  private void answer(Message message) {
    stopPlacing(Phase.ANSWERED);
    deadline = System.nanoTime() + LINGER;
    client.write(Unpooled.wrappedBuffer(message.encode()));
    client.setReading(true);
    client.finish();
  }

  private void abort() {
    if (phase != Phase.GONE) {
      stopPlacing(Phase.GONE);
      client.abort();
      loop.remove(this);
    }
  }

  private void stopPlacing(Phase next) {
    if (placement != null && phase == Phase.PLACING) {
      placement.cancel();
      loop.unadmit();
    }
    phase = next;
    held.release();
    held = Unpooled.EMPTY_BUFFER;
  }

  private boolean isOwedAnswer() {
    return phase == Phase.PLACING || (phase == Phase.READING && charged > 0);
  }

  private String describe() {
    Object from =
        client.channel().remoteAddress() instanceof InetSocketAddress address
            ? Address.of(address)
            : "an unknown address";
    return "connection " + (placement == null ? "-" : placement.id()) + " from " + from;
  }
}
