package io.graphene.internal.datagram;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.Connection;
import io.graphene.internal.mux.Link;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.Records;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.MessageType;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What both ends of a connection over datagrams do alike: flush, keep timers, and linger. */
abstract class DatagramLink implements Link {
  /** How long a closed connection goes on trying to deliver its last words. */
  private static final long LINGER = SECONDS.toNanos(10);

  final long id;
  final Port port;
  final Exchange exchange;
  long route;
  Path path;
  @Nullable Session session;

  /** When the endpoint will next flush this link, while it is among the endpoint's timers. */
  long wakeAt;

  private final Endpoint<?> endpoint;
  private @Nullable Connection connection;
  private boolean flushRequested;
  private boolean closed;
  private long closedAt;
  private boolean gone;

  DatagramLink(Endpoint<?> endpoint, long id, InetSocketAddress peer) {
    this.endpoint = endpoint;
    this.id = id;
    this.port = endpoint.port;
    this.path = new Path(peer);
    this.exchange = new Exchange(this, port, endpoint.budget);
  }

  /** Takes a datagram with this link's id. */
  abstract void receivePacket(Packet packet, int size, InetSocketAddress from, long now);

  /** Returns the message that goes in front of every record until it is answered, if any. */
  abstract Packet.@Nullable Fragment prefix();

  /** Sends what the handshake owes, and sets its timers. */
  abstract void flushHandshake(long now);

  /** Returns how many probes a timeout sends, which is 0 while this end runs no such timer. */
  abstract int probesPerTimeout();

  /** Returns whether a closed link has a reason to stay. */
  abstract boolean lingers();

  /** Hears that the engine has closed. */
  abstract void closing();

  /** Hears that the engine has new keys to send with. */
  void keyed(Outbox.Keys keys) {
    session = keys.session();
  }

  final <C extends Connection> C drive(C driven) {
    connection = driven;
    return driven;
  }

  final Connection connection() {
    return requireNonNull(connection);
  }

  final boolean isGone() {
    return gone;
  }

  final boolean isClosed() {
    return closed;
  }

  @Override
  public final Records records(MessageType sends) {
    return exchange;
  }

  @Override
  public final boolean isWritable() {
    return exchange.outgoing.hasRoom();
  }

  @Override
  public final void requestFlush() {
    if (!flushRequested) {
      flushRequested = true;
      port.execute(() -> {
        flushRequested = false;
        flush();
      });
    }
  }

  @Override
  public final void close() {
    if (!closed) {
      closed = true;
      closedAt = port.now();
      closing();
      requestFlush();
    }
  }

  @Override
  public final void abort() {
    close();
  }

  final void receive(Packet packet, int size, InetSocketAddress from) {
    guarded(() -> receivePacket(packet, size, from, port.now()));
  }

  final void flush() {
    if (!gone) {
      guarded(this::sendWhatIsDue);
      port.flush();
    }
  }

  final void wakeAt(long time) {
    if (!gone) {
      endpoint.wake(this, time);
    }
  }

  /** Erases the keys, and leaves the endpoint. */
  final void discard() {
    if (!gone) {
      gone = true;
      exchange.erase();
      endpoint.remove(this);
    }
  }

  private void sendWhatIsDue() {
    long now = port.now();
    Recovery recovery = exchange.recovery;
    if (isTimed() && now - recovery.deadline() >= 0 && recovery.expire(now)) {
      exchange.probe(probesPerTimeout());
    }
    if (closed && (!lingers() || now - closedAt >= LINGER)) {
      flushHandshake(now);
      // A peer that has had nothing under the full keys runs no timer, and needs no answer.
      if (exchange.acks.isOwed() && exchange.keys.hasSealedWithFullKeys()) {
        exchange.sendAcks(path, now);
      }
      discard();
      return;
    }
    long pause;
    boolean wasFull;
    do {
      connection().flush();
      wasFull = !isWritable();
      now = port.now();
      flushHandshake(now);
      pause = exchange.transmit(path, now);
    } while (wasFull && isWritable() && !closed);
    if (pause > 0) {
      wakeAt(now + pause);
    }
    if (isTimed()) {
      wakeAt(recovery.deadline());
    }
    if (exchange.acks.isOwed() && exchange.acks.dueAt() - now > 0) {
      wakeAt(exchange.acks.dueAt());
    }
    if (closed) {
      wakeAt(closedAt + LINGER);
    }
  }

  private boolean isTimed() {
    return exchange.recovery.hasInFlight() && probesPerTimeout() > 0;
  }

  /** Only an authentic record can break a rule, so a failure here is the peer's own doing. */
  private void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      if (closed) {
        discard();
      } else {
        connection().close(Failures.typed(e));
      }
    }
  }
}
