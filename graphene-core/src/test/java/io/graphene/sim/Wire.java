package io.graphene.sim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.Reason;
import io.graphene.internal.engine.Connection;
import io.graphene.internal.mux.Link;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** A simulated TCP connection. It cuts what it carries at random bytes, and a test can tamper. */
public final class Wire {
  static final long LATENCY = MILLISECONDS.toNanos(1);
  private static final int BUFFER = 256 * 1024;

  /** The number of the instance that it leads to. */
  public final int address;

  public final End client;
  public final End instance;

  /** Sees each message on its way, and returns the bytes to deliver in its place. */
  public interface Tap {
    Tap NONE = (from, message) -> message;
    byte[] DROP = {};

    byte[] intercept(End from, byte[] message);
  }

  private final VirtualTime time;
  private final Random random;
  private final Supplier<Tap> tap;

  Wire(int address, VirtualTime time, Random random, Supplier<Tap> tap) {
    this.address = address;
    this.time = time;
    this.random = random;
    this.tap = tap;
    client = new End();
    instance = new End();
  }

  public static MessageType typeOf(byte[] message) {
    return MessageType.of(message[0]);
  }

  /** Resets the connection. Whatever is in flight is lost. */
  public void cut() {
    client.reset();
    instance.reset();
  }

  /** Loses everything from now on, and tells neither end. */
  public void forget() {
    client.mute = true;
    instance.mute = true;
  }

  /** One end: the link of a real connection or, with none, a socket that the test works itself. */
  public final class End implements Link {
    public final List<byte[]> sent = new ArrayList<>();
    public final Deque<byte[]> inbox = new ArrayDeque<>();
    private Connection connection;
    private boolean flushRequested;
    private boolean closed;
    private boolean mute;
    private boolean stalled;
    private boolean closeHidden;
    private int inFlight;
    private long heldUntil = time.now();

    <C extends Connection> C drive(C driven) {
      connection = driven;
      return driven;
    }

    /** Stops driving the connection, whose process has died, and loses what is sent to it. */
    void abandon(boolean silently) {
      if (!silently && !closed) {
        close();
      }
      connection = null;
      closed = true;
    }

    public Wire wire() {
      return Wire.this;
    }

    public boolean isClient() {
      return equals(client);
    }

    public boolean isClosed() {
      return closed;
    }

    /** Sets whether this end's sends block, as when the other end does not read. */
    public void stall(boolean stall) {
      stalled = stall;
      requestFlush();
    }

    /** Keeps the other end from hearing that this one has closed. */
    public void hideClose() {
      closeHidden = true;
    }

    /** Holds back, in order, all that this end sends from now until this much time has passed. */
    public void delay(long nanos) {
      heldUntil = time.now() + Math.max(nanos, heldUntil - time.now());
    }

    /** Resets the connection at this end alone. */
    public void reset() {
      time.execute(this::lose);
    }

    public List<MessageType> sentTypes() {
      return sent.stream().map(Wire::typeOf).toList();
    }

    /** Sends bytes from this end, past the tap. */
    public void inject(byte[] bytes) {
      inFlight += bytes.length;
      time.after(
          latency(),
          () -> {
            if (!mute && bytes.length > 0) {
              other().receive(bytes);
            }
            inFlight -= bytes.length;
            requestFlush();
          });
    }

    @Override
    public void send(Slice message) {
      sent.add(message.copy());
      inject(tap.get().intercept(this, message.copy()));
    }

    @Override
    public boolean isWritable() {
      return !stalled && inFlight < BUFFER;
    }

    @Override
    public void requestFlush() {
      if (connection != null && !flushRequested) {
        flushRequested = true;
        time.execute(() -> {
          flushRequested = false;
          if (connection != null) {
            connection.flush();
          }
        });
      }
    }

    @Override
    public void close() {
      closed = true;
      time.after(
          latency(),
          () -> {
            if (!mute && !closeHidden) {
              other().lose();
            }
          });
    }

    @Override
    public void abort() {
      close();
    }

    @Override
    public String remote() {
      return "simulated";
    }

    private long latency() {
      return LATENCY + Math.max(0, heldUntil - time.now());
    }

    private End other() {
      return isClient() ? instance : client;
    }

    private void lose() {
      closed = true;
      if (connection != null) {
        connection.lost(Reason.CONNECTION_LOST, "the connection was cut");
      }
    }

    private void receive(byte[] bytes) {
      if (closed) {
        return;
      }
      if (connection == null) {
        inbox.add(bytes);
        return;
      }
      for (int at = 0, count; at < bytes.length; at += count) {
        count = Math.min(bytes.length - at, 1 + random.nextInt(1 << random.nextInt(17)));
        connection.receive(ByteBuffer.wrap(bytes, at, count));
      }
    }
  }
}
