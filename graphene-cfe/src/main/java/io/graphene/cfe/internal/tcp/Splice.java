package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.Reason;
import io.graphene.cfe.internal.pool.Instance;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.slf4j.event.Level;

/** A connection that has its instance. It copies both ways, each at the pace of its reader. */
final class Splice implements Leg.Owner {
  private static final ThrottledLog SILENCES = new ThrottledLog(Splice.class);

  /** How long a client has to close, once it has been sent all that the instance said. */
  private static final long LINGER = SECONDS.toNanos(10);

  private enum Notice {
    NONE,
    DUE,
    GIVEN
  }

  private final RelayLoop loop;
  private final String id;
  private final Leg client;
  private final Leg upstream;
  private final Instance instance;
  private final Boundaries answers = new Boundaries();
  private Notice notice = Notice.NONE;
  private int openLegs = 2;
  private boolean moved = true;
  private long movedAt;
  private boolean lingering;

  Splice(RelayLoop loop, String id, Leg client, Leg upstream, Instance instance) {
    this.loop = loop;
    this.id = id;
    this.client = client;
    this.upstream = upstream;
    this.instance = instance;
  }

  /** Takes both legs over, and passes on what each has said so far. */
  void start(ByteBuf fromClient, ByteBuf fromInstance) {
    client.handOver(this);
    upstream.handOver(this);
    instance.opened();
    loop.add(this);
    client.setReading(true);
    pass(client, fromClient);
    pass(upstream, fromInstance);
    if (client.hasInputEnded()) {
      inputEnded(client);
    }
  }

  /**
   * Asks the client to finish its calls and leave. Without keys nobody can tell when a cut would
   * lose no call, so the choice of the moment has to be the client's.
   */
  void askToLeave() {
    if (notice == Notice.NONE) {
      notice = Notice.DUE;
      if (answers.isAfterMessage()) {
        giveNotice();
        client.flush();
      }
    }
  }

  void tick(long now) {
    if (lingering) {
      if (now - movedAt > LINGER) {
        abort();
      }
    } else if (client.hasOutputEnded()) {
      lingering = true;
      movedAt = now;
      loop.spent(this);
    } else if (moved) {
      moved = false;
      movedAt = now;
    } else if (now - movedAt > loop.silence) {
      SILENCES.log(Level.DEBUG, () -> "connection " + id + " to " + instance + " fell silent");
      abort();
    }
  }

  void abort() {
    client.abort();
    upstream.abort();
  }

  @Override
  public void read(Leg from, ByteBuf bytes) {
    Leg to = opposite(from);
    moved |= to.takesOutput();
    if (from == client) {
      loop.tally.bytesFromClients.add(bytes.readableBytes());
    } else {
      loop.tally.bytesFromInstances.add(bytes.readableBytes());
      follow(bytes);
    }
    to.write(bytes);
    if (to.isFull()) {
      to.flush();
      from.setReading(!to.isFull());
    }
  }

  @Override
  public void readComplete(Leg from) {
    opposite(from).flush();
  }

  @Override
  public void writable(Leg leg) {
    opposite(leg).setReading(true);
  }

  @Override
  public void inputEnded(Leg leg) {
    opposite(leg).finish();
  }

  @Override
  public void closed(Leg leg) {
    if (--openLegs == 0) {
      instance.closed();
      loop.remove(this);
    }
  }

  private void pass(Leg from, ByteBuf bytes) {
    if (bytes.isReadable()) {
      read(from, bytes);
      readComplete(from);
    } else {
      bytes.release();
    }
  }

  /** Keeps track of the instance's messages, and puts a notice that is due between two of them. */
  private void follow(ByteBuf bytes) {
    for (int at = bytes.readerIndex(); at < bytes.writerIndex(); ) {
      at = answers.skipMessage(bytes, at);
      if (notice == Notice.DUE && answers.isAfterMessage()) {
        client.write(bytes.readRetainedSlice(at - bytes.readerIndex()));
        giveNotice();
      }
    }
  }

  private void giveNotice() {
    notice = Notice.GIVEN;
    client.write(Unpooled.wrappedBuffer(new Message.ClearErr(Reason.DRAINING).encode()));
  }

  private Leg opposite(Leg leg) {
    return leg == client ? upstream : client;
  }
}
