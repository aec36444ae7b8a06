package io.graphene.client.internal.stream;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel is to a socket: one stream's send and receive buffers, and its rules for ending.
 * Any thread may use it, before the stream has opened too, and no method waits. The {@link
 * MuxStream} hears of it all in {@link #sync}, on the loop. Nothing is called under the lock.
 */
public final class Pipe implements StreamEnd {
  /** Ends a stream whose owner wants no more input. After a clean end, it is no failure. */
  private static final Refusal CLOSED = new Refusal(Reason.CLOSED, "the stream was closed");

  static final Refusal UNFINISHED =
      new Refusal(Reason.CANCELLED, "the stream was abandoned in the middle of a write");

  /** How much a reader takes before the loop is woken to say so. It is under half a window. */
  private static final int CREDIT_STEP = MuxStream.FIRST_WINDOW / 4;

  /** How long a closed stream's last bytes wait for a peer that is writing instead of reading. */
  private static final int LINGER_SECONDS = 30;

  private final EventLoop loop;
  private final ByteQueue in = new ByteQueue();
  private final SendBuffer out = new SendBuffer();
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private volatile PipeUser user = () -> {};
  private volatile @Nullable MuxStream stream;

  private int taken;
  private boolean syncQueued;

  private boolean ending;
  private boolean discarding;
  private boolean lingering;
  private boolean peerEnded;
  private boolean closed;
  private @Nullable Refusal lastWord;
  private @Nullable Refusal abandoned;
  private @Nullable GrapheneException failure;

  /** Creates a pipe for a stream of a connection on this loop. */
  public Pipe(EventLoop loop) {
    this.loop = loop;
  }

  /** Returns the loop of the stream's connection. */
  public EventLoop loop() {
    return loop;
  }

  /** Returns a future that completes when the connection is done with the stream. */
  public CompletableFuture<Void> over() {
    return over;
  }

  void serve(PipeUser next) {
    user = next;
  }

  /** Returns how many bytes wait to be read. */
  synchronized int available() {
    return in.size();
  }

  /** Returns whether the peer has ended its half. Its last bytes may still wait to be read. */
  synchronized boolean hasPeerEnded() {
    return peerEnded;
  }

  /** Returns why the stream can send no more, unless it is open or both halves ended cleanly. */
  public synchronized @Nullable GrapheneException failure() {
    return failure;
  }

  /** Returns the failure, unless it is only that the peer closed after sending all that it had. */
  synchronized @Nullable GrapheneException cut() {
    return failure == null || (peerEnded && failure.reason() == Reason.CLOSED) ? null : failure;
  }

  /** Returns the count of bytes read, 0 if none has come, or -1 at a clean end. */
  int read(ByteBuffer target) throws IOException {
    int count;
    synchronized (this) {
      if (discarding) {
        throw broken(abandoned == null ? null : failure);
      }
      if (in.isEmpty() && failure != null && !peerEnded) {
        throw broken(failure);
      }
      if (in.isEmpty()) {
        return peerEnded ? -1 : 0;
      }
      count = in.moveTo(target);
      dequeued(count);
    }
    creditIfDue();
    return count;
  }

  /** Returns the next bytes, which the caller must release, or null if there are none. */
  @Nullable ByteBuf poll() {
    ByteBuf bytes;
    synchronized (this) {
      if (in.isEmpty()) {
        return null;
      }
      bytes = in.remove();
      dequeued(bytes.readableBytes());
    }
    creditIfDue();
    return bytes;
  }

  /** Returns whether a writer should go on. */
  synchronized boolean hasRoom() {
    return out.hasRoom();
  }

  /** Copies as many bytes as there is room for, and returns how many that was. */
  int write(ByteBuffer bytes) throws IOException {
    int count;
    synchronized (this) {
      if (!takesBytes()) {
        throw broken(failure);
      }
      count = out.write(bytes);
    }
    if (count > 0) {

      requestSync();
    }
    return count;
  }

  /** Takes ownership of bytes, room or no room. Returns false if they can no longer be sent. */
  public boolean write(ByteBuf bytes) {
    synchronized (this) {
      if (!takesBytes()) {
        bytes.release();
        return false;
      }
      out.add(bytes);
    }
    requestSync();
    return true;
  }

  /** Ends this side's half, after the bytes already written. */
  void end() {
    boolean unfinished;
    synchronized (this) {
      // Neither a failure nor part of a write may pass for a clean end.
      unfinished = out.isMidWrite() && failure == null;
      ending |= lastWord == null && !out.isMidWrite();
    }
    if (unfinished) {
      reset(UNFINISHED);
    } else {
      requestSync();
    }
  }

  /** Drops the input, now and from now on. With {@link #end}, that closes the stream. */
  void discardInput() {
    synchronized (this) {
      discarding = true;
      dequeued(in.clear());
    }
    requestSync();
  }

  /** Sends what has been written, and wants nothing more. */
  public void close() {
    end();
    discardInput();
  }

  /** Sends what has been written, and then fails the stream. */
  void resetWhenSent(Refusal why) {
    synchronized (this) {
      lastWord = why;
    }
    discardInput();
  }

  /** Fails the stream now, at both ends. */
  public void reset(Refusal why) {
    synchronized (this) {
      if (abandoned == null) {
        abandoned = why;
        failure = failure == null ? why.toException(true) : failure;
      }
    }
    discardInput();
    user.changed();
  }

  /** If this side's half has ended, has the stream close once that is sent, and returns true. */
  public boolean finish() {
    synchronized (this) {
      if (!ending) {
        return false;
      }
      lastWord = lastWord == null ? CLOSED : lastWord;
    }
    requestSync();
    return true;
  }

  @Override
  public void opened(MuxStream open) {
    stream = open;
    sync();
  }

  @Override
  public synchronized int pending() {
    return out.size();
  }

  @Override
  public void pull(ByteBuffer target) {
    MuxStream open = stream;
    long credit = open == null ? 0 : open.maySend();
    synchronized (this) {
      if (!out.pull(target, credit)) {
        return;
      }
    }
    user.drained();
  }

  @Override
  public void received(Slice bytes) {
    boolean direct;
    synchronized (this) {
      direct = in.isEmpty() && !discarding;
    }
    if ((direct && user.offer(bytes)) || !queue(bytes)) {
      synchronized (this) {
        taken += bytes.length();
      }
      creditIfDue();
    } else {
      user.filled();
    }
  }

  @Override
  public void peerEnded() {
    synchronized (this) {
      peerEnded = true;
    }
    user.changed();
  }

  @Override
  public void closed(@Nullable GrapheneException why) {
    MuxStream open = stream;
    synchronized (this) {
      closed = true;
      failure = failure == null ? why : failure;
      out.clear();
      // The window is given back now, but unread bytes go on counting until they are read.
      if (open != null) {
        open.budget().take(in.size());
      }
    }
    user.changed();
    over.complete(null);
  }

  /** Returns the exception for a stream that has failed or, given no cause, was closed here. */
  static IOException broken(@Nullable GrapheneException cause) {
    GrapheneException why = cause == null ? CLOSED.toException(true) : cause;
    // Libraries that are given a Socket tell a lost connection from other failures by this type.
    IOException broken = new SocketException(why.getMessage());
    broken.initCause(why);
    return broken;
  }

  private boolean takesBytes() {
    return !ending && !closed && failure == null && lastWord == null;
  }

  /** Keeps bytes for the reader, unless it wants no more. */
  private synchronized boolean queue(Slice bytes) {
    if (!discarding) {
      in.add(ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length()));
    } else if (ending && !lingering) {
      lingering = true;
      Refusal why = new Refusal(Reason.CANCELLED, "the stream was closed before it was read");
      var timer = loop.schedule(() -> reset(why), LINGER_SECONDS, SECONDS);
      var _ = over.thenRun(() -> timer.cancel(false));
    }
    return !discarding;
  }

  private void dequeued(int count) {
    MuxStream open = stream;
    if (closed && open != null) {
      open.budget().give(count);
    } else {
      taken += count;
    }
  }

  private void creditIfDue() {
    synchronized (this) {
      if (taken < CREDIT_STEP) {
        return;
      }
    }
    requestSync();
  }

  private void requestSync() {
    if (loop.inEventLoop()) {
      sync();
      return;
    }
    synchronized (this) {
      if (syncQueued || closed) {
        return;
      }
      syncQueued = true;
    }
    try {
      loop.execute(this::sync);
    } catch (RejectedExecutionException stopped) {
      // The loop stops only after its streams have ended.
    }
  }

  /** Tells the stream whatever has happened since it last heard. */
  private void sync() {
    MuxStream open = stream;
    int credit;
    boolean send;
    boolean end;
    Refusal now;
    Refusal later;
    synchronized (this) {
      syncQueued = false;
      if (open == null || closed) {
        return;
      }
      credit = taken;
      taken = 0;
      send = !out.isEmpty();
      end = ending;
      now = abandoned;
      later = lastWord == null && ending && discarding ? CLOSED : lastWord;
    }
    if (now != null) {
      open.reset(now);
      return;
    }
    open.consumed(credit);
    if (send) {
      open.wake();
    }
    if (end) {
      open.end();
    }
    if (later != null) {
      open.resetWhenSent(later);
    }
  }
}
