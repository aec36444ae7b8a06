package io.graphene.cfe.internal.tcp;

import io.graphene.Reason;
import io.graphene.cfe.internal.pool.Instance;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.wire.Deframer;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.event.Level;

/**
 * Offers a PUB to the ready instances in turn, until one answers it. That repeats nothing: a PUB
 * carries no call, and an instance keeps no session until the client confirms its answer.
 */
final class PubPlacement extends Placement {
  private static final ThrottledLog FAILOVERS = new ThrottledLog(PubPlacement.class);

  private final byte[] pub;
  private final List<Instance> tried = new ArrayList<>();
  private Deframer answer = new Deframer();

  // "Not now" from any instance beats silence from the others, since it makes the client wait.
  private Reason refusal = Reason.UNREACHABLE;

  PubPlacement(Arrival arrival, Message.Pub pub) {
    super(arrival, pub);
    this.pub = pub.encode();
  }

  @Override
  void start() {
    Instance first = pool.next(tried);
    if (first == null) {
      dialWhenFound(
          pool.awaitNext(), () -> arrival.refuse(pool.whyNoneIsReady(), "no instance is ready"));
    } else {
      dial(first);
    }
  }

  @Override
  void connected(Attempt attempt) {
    answer = new Deframer();
    attempt.leg.write(Unpooled.wrappedBuffer(pub));
    attempt.leg.flush();
  }

  @Override
  void heard(Attempt attempt, ByteBuf bytes) {
    ByteBuffer rest = bytes.nioBuffer();
    Message message = answer.next(rest);
    if (message instanceof Message.ClearErr err
        && (err.reason() == Reason.DRAINING || err.reason() == Reason.OVERLOADED)) {
      refusal = err.reason();
      attempt.fail("it answered " + err.reason());
    } else if (message != null) {
      arrival.loop.tally.newSessions.increment();
      arrival.loop.tally.bytesFromClients.add(pub.length);
      ByteBuf said = bytes.alloc().ioBuffer().writeBytes(message.encode()).writeBytes(rest);
      settle(attempt.instance, attempt.leg, said);
    }
  }

  @Override
  void overdue(Attempt attempt) {
    // A slow instance is better than none.
    tryNext(attempt, "it did not answer in time");
  }

  @Override
  void failed(Attempt attempt, String why) {
    if (!tryNext(attempt, why)) {
      arrival.refuse(refusal, "no instance took it; the last was " + attempt.instance + ": " + why);
    }
  }

  private boolean tryNext(Attempt attempt, String why) {
    if (!tried.contains(attempt.instance)) {
      tried.add(attempt.instance);
      pool.reread();
    }
    Instance next = pool.next(tried);
    if (next == null) {
      return false;
    }
    arrival.loop.tally.failovers.increment();
    FAILOVERS.log(
        Level.DEBUG, () -> "connection " + id() + " passes over " + attempt.instance + ": " + why);
    dial(next);
    return true;
  }
}
