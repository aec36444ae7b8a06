package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.mux.Link;
import io.graphene.internal.mux.Offload;
import io.graphene.internal.mux.Records;
import io.graphene.internal.wire.Deframer;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.event.Level;

/**
 * One connection, as its transport drives it: bytes and time go in, and messages go out through its
 * {@link Link}. Whatever goes wrong in it ends this connection alone. It belongs to one thread.
 */
public abstract class Connection {
  /** The end of a connection that did its job. It is shared, and never thrown. */
  @SuppressWarnings("StaticAssignmentOfThrowable") // A stack trace for each close would be slow.
  static final GrapheneException FINISHED =
      new GrapheneException(Reason.CLOSED, "the connection was closed");

  private static final ThrottledLog FAULTS = new ThrottledLog(Connection.class);

  final Driver driver;
  final Link link;
  final Records records;
  private final Deframer deframer = new Deframer();
  private final long openedAt;
  private long heardAt;
  private long messageBeganAt;
  private boolean heard;
  private volatile boolean ended;
  private State state = new Unopened();

  private String id = "";

  Connection(Driver driver, Link link, MessageType sends) {
    this.driver = driver;
    this.link = link;
    this.records = link.records(sends);
    this.openedAt = driver.now();
    this.heardAt = openedAt;
  }

  /** Takes bytes that arrived, split anywhere. */
  public final void receive(ByteBuffer bytes) {
    hear();
    guarded(() -> {
      if (!deframer.midMessage()) {
        messageBeganAt = heardAt;
      }
      for (Message next; !ended && (next = deframer.next(bytes)) != null; ) {
        messageBeganAt = heardAt;
        state.receive(next);
      }
    });
  }

  /** Takes one whole message, from a transport that has put it together. */
  public final void receiveMessage(Slice message) {
    hear();
    guarded(() -> state.receive(Message.decode(message)));
  }

  /** Takes a group of frames, from a record layer that has authenticated and released it. */
  public final void receiveFrames(Slice frames) {
    guarded(() -> state.receiveFrames(frames));
  }

  /** Notes a sign of life from the peer. */
  public final void hear() {
    heardAt = driver.now();
    heard = true;
  }

  /** Sends what is ready, as far as the link takes it. */
  public final void flush() {
    guarded(() -> state.flush());
  }

  /** Checks timers and the standing of keys. It may be called at any time. */
  public final void tick() {
    guarded(() -> {
      long now = driver.now();
      if (now - heardAt >= Limits.TICK) {
        deframer.trim();
      }
      // After a length was altered, PINGs would pass for its bytes, and for life, for hours.
      if (deframer.midMessage() && now - messageBeganAt > Limits.CLIENT_SILENCE) {
        throw new GrapheneException(Reason.CONNECTION_LOST, "a message never arrived whole");
      }
      state.tick(now);
    });
  }

  /** Says that the transport has gone, or could not be had. */
  public final void lost(Reason reason, String how) {
    if (!ended && !state.outlivesTransport()) {
      String where = deframer.midMessage() ? " in the middle of a message" : "";
      end(new GrapheneException(reason, how + where), false);
    }
  }

  /** Ends the connection, and tells the peer why. */
  public final void close(GrapheneException why) {
    end(why, true);
  }

  /** Takes the first message of a connection whose peer speaks first. */
  abstract void receiveFirst(Message message);

  /** Returns what runs this side's public-key work. */
  abstract Executor workers();

  /** Hears of the end, after the state has. */
  abstract void ended(GrapheneException why, boolean tellPeer);

  final State state() {
    return state;
  }

  final void become(State next) {
    state = next;
  }

  final boolean isEnded() {
    return ended;
  }

  final boolean hasHeard() {
    return heard;
  }

  final long heardAt() {
    return heardAt;
  }

  final void nameAfter(Message.Opening opening) {
    id = opening.connectionId();
  }

  /** Returns the id that the other end's log has too, or "" before the first message. */
  public final String id() {
    return id;
  }

  /** Sends a message that is not a record. */
  final void send(Message message) {
    link.send(Slice.of(message.encode()));
    link.requestFlush();
  }

  /** Goes on with a result from another thread, or discards it if the connection has ended. */
  final <T> void await(
      CompletableFuture<T> work,
      Consumer<T> next,
      Consumer<GrapheneException> failed,
      Consumer<T> discard) {
    var _ =
        work.whenCompleteAsync(
            (result, failure) -> {
              if (failure != null) {
                guarded(() -> failed.accept(Failures.typed(failure)));
              } else if (ended) {
                discard.accept(result);
              } else {
                guarded(() -> next.accept(result));
              }
            },
            driver);
  }

  /** See {@link Offload}. A failure ends the connection. */
  final <T> void offload(Supplier<T> work, Consumer<T> next) {
    await(CompletableFuture.supplyAsync(work, workers()), next, this::close, _ -> {});
  }

  final void checkHandshakeTime(long now) {
    if (now - openedAt > Limits.HANDSHAKE) {
      throw new GrapheneException(
          heard ? Reason.CONNECTION_LOST : Reason.UNREACHABLE,
          "no handshake within " + NANOSECONDS.toSeconds(Limits.HANDSHAKE) + " s");
    }
  }

  static GrapheneException unexpected(Message message) {
    return Reader.malformed(message.type() + " is out of place");
  }

  /** Runs a step, so that its failure ends this connection and nothing else. */
  final void guarded(Runnable step) {
    if (ended) {
      return;
    }
    try {
      step.run();
    } catch (GrapheneException e) {
      close(e);
    } catch (RuntimeException e) {
      close(Failures.typed(e));
    }
  }

  final void end(GrapheneException why, boolean tellPeer) {
    if (ended) {
      return;
    }
    ended = true;
    if (why.reason() == Reason.INTERNAL && why.getCause() != null) {
      FAULTS.log(Level.ERROR, () -> "connection " + id + " hit a fault", why.getCause());
    }
    try {
      state.end(why, tellPeer);
    } finally {
      records.finish();
      ended(why, tellPeer);
    }
  }

  /** Nothing has been said yet. */
  private final class Unopened implements State {
    @Override
    public void receive(Message message) {
      receiveFirst(message);
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {}
  }
}
