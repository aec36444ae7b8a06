package io.graphene.internal.mux;

import io.graphene.GrapheneException;
import io.graphene.Peer;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import org.jspecify.annotations.Nullable;

/** One byte stream of a connection. Call it only on the connection's thread. */
public final class MuxStream implements Source {
  /** How many bytes each side may send before its first CREDIT. */
  public static final int FIRST_WINDOW = 64 * 1024;

  private static final int MAX_WINDOW = 2 << 20;

  private final Streams streams;
  private final long number;
  private final StreamEnd owner;

  private long mayReceive = FIRST_WINDOW;
  private long maySend = FIRST_WINDOW;
  private int window = FIRST_WINDOW;
  private int uncredited;
  private boolean queued;
  private boolean ending;
  private boolean ended;
  private boolean peerEnded;
  private boolean closed;
  private @Nullable Refusal lastWord;

  MuxStream(Streams streams, long number, StreamEnd owner) {
    this.streams = streams;
    this.number = number;
    this.owner = owner;
  }

  /** Returns the party at the other end. */
  public Peer peer() {
    return streams.outbox().session().peer().peer();
  }

  /** Returns how many more bytes the peer has room for. */
  public long maySend() {
    return maySend;
  }

  /** Returns the budget that the stream's window counts against until it closes. */
  public Budget budget() {
    return streams.budget();
  }

  /** Says that the owner has bytes to send. */
  public void wake() {
    if (!queued && !closed && !ended) {
      queued = true;
      streams.outbox().add(this);
    }
  }

  /** Ends this side's half, after the bytes that the owner has pending. */
  public void end() {
    ending = true;
    wake();
  }

  /** Says that the reader has taken bytes, so that the peer may send more. */
  public void consumed(int bytes) {
    uncredited += bytes;
    if (closed || peerEnded || uncredited < window / 2) {
      return;
    }
    int credit = uncredited;
    uncredited = 0;
    // A reader that has taken all that came is held back by the window alone.
    boolean keptUp = mayReceive + credit == window;
    if (keptUp && window < MAX_WINDOW && streams.budget().trySpare(window)) {
      credit += window;
      window *= 2;
    }
    mayReceive += credit;
    streams.outbox().send(new Frame.Credit(number, credit));
  }

  /** Sends an unreliable datagram, and keeps the array. Returns false if it was dropped here. */
  public boolean sendDatagram(byte[] bytes) {
    return !closed && streams.outbox().offer(new Frame.Datagram(number, Slice.of(bytes)));
  }

  /** Ends both halves in failure, and drops whatever has not been sent. */
  public void reset(Refusal why) {
    if (!closed) {
      streams.outbox().send(new Frame.Reset(number, true, why));
      close(why.toException(true));
    }
  }

  /** Resets the stream once the owner's pending bytes, and its end if it has one, have left. */
  public void resetWhenSent(Refusal why) {
    lastWord = why;
    if (ended) {
      reset(why);
    } else {
      wake();
    }
  }

  @Override
  public boolean fill(Outbox outbox, Writer record) {
    // The room left over is for END.
    long room = outbox.room(record) - 2L * Frame.Data.OVERHEAD;
    int count = closed ? 0 : (int) Math.min(owner.pending(), Math.min(maySend, room));
    if (count > 0) {
      maySend -= count;
      owner.pull(Frame.Data.reserve(record, number, count));
    }
    boolean drained = closed || owner.pending() == 0;
    queued = !drained && maySend > 0;
    if (drained && ending && !closed) {
      new Frame.End(number).write(record);
      ended = true;
      closeIfDone();
    }
    if (drained && lastWord != null) {
      reset(lastWord);
    }
    return queued;
  }

  void receive(Slice bytes) {
    if (peerEnded || bytes.length() > mayReceive) {
      throw Reader.malformed("a stream has bytes past its credit or its end");
    }
    mayReceive -= bytes.length();
    owner.received(bytes);
  }

  void receiveDatagram(Slice bytes) {
    owner.datagram(bytes);
  }

  void credit(int bytes) {
    maySend = Math.min(maySend + bytes, Integer.MAX_VALUE);
    wake();
  }

  void peerEnded() {
    if (peerEnded) {
      throw Reader.malformed("a stream ends twice");
    }
    peerEnded = true;
    owner.peerEnded();
    closeIfDone();
  }

  void close(@Nullable GrapheneException failure) {
    if (!closed) {
      closed = true;
      streams.remove(number, window);
      owner.closed(failure);
    }
  }

  private void closeIfDone() {
    if (ended && peerEnded) {
      close(null);
    }
  }
}
