package io.graphene.client.internal.stream;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.wire.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link Pipe} for threads that may wait. */
public final class BlockingStream implements GrapheneStream, Opening.Holder {
  private static final int TRANSFER = 64 * 1024;

  private final Pipe pipe;
  private final Opening opening;
  private final InputStream input = new Input();
  private final OutputStream output = new Output();

  private final Lock lock = new ReentrantLock();
  private final Condition readable = lock.newCondition();
  private final Condition writable = lock.newCondition();
  private volatile long readTimeout;
  private volatile long writeTimeout;

  /** One attempt at a read or write. It returns 0 if it would have to wait. */
  private interface Attempt {
    int make() throws IOException;
  }

  /** Becomes the pipe's user. */
  public BlockingStream(Pipe pipe, Opening opening) {
    this.pipe = pipe;
    this.opening = opening;
    pipe.serve(new Waker());
  }

  @Override
  public Opening opening() {
    return opening;
  }

  @Override
  public InputStream input() {
    return input;
  }

  @Override
  public OutputStream output() {
    return output;
  }

  @Override
  public void shutdownOutput() {
    pipe.end();
  }

  @Override
  public void readTimeout(Duration timeout) {
    readTimeout = nanos(timeout);
  }

  @Override
  public void writeTimeout(Duration timeout) {
    writeTimeout = nanos(timeout);
  }

  @Override
  public void reset(String message) {
    pipe.reset(new Refusal(Reason.CANCELLED, message));
  }

  @Override
  public void close() {
    shutdownOutput();
    closeInput();
  }

  @Override
  public String toString() {
    return "GrapheneStream[" + method() + ", " + peer() + "]";
  }

  private void closeInput() {
    pipe.discardInput();
    signal(readable);
  }

  private void signal(Condition condition) {
    lock.lock();
    try {
      condition.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private int await(Attempt attempt, Condition condition, long timeout, String what)
      throws IOException {
    Waiting.checkMayWait("use a channel, not a stream");
    int count = attempt.make();
    if (count != 0) {
      return count;
    }
    lock.lock();
    try {
      long left = timeout == 0 ? Long.MAX_VALUE : timeout;
      while ((count = attempt.make()) == 0) {
        if (left <= 0) {
          throw new SocketTimeoutException(
              "the " + what + " timed out after " + NANOSECONDS.toMillis(timeout) + " ms");
        }
        left = condition.awaitNanos(left);
      }
      return count;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the " + what + " was interrupted");
    } finally {
      lock.unlock();
    }
  }

  private static long nanos(Duration timeout) {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("a timeout must not be negative: " + timeout);
    }
    return NANOSECONDS.convert(timeout);
  }

  /** Wakes only the side that has something to do. */
  private final class Waker implements PipeUser {
    @Override
    public void changed() {
      filled();
      drained();
    }

    @Override
    public void filled() {
      signal(readable);
    }

    @Override
    public void drained() {
      signal(writable);
    }
  }

  private final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer target = ByteBuffer.wrap(bytes, offset, length);
      return length == 0 ? 0 : await(() -> pipe.read(target), readable, readTimeout, "read");
    }

    // The inherited buffer is a fraction of a record.
    @Override
    public long transferTo(OutputStream out) throws IOException {
      requireNonNull(out);
      byte[] buffer = new byte[TRANSFER];
      long total = 0;
      for (int count; (count = read(buffer)) >= 0; total += count) {
        out.write(buffer, 0, count);
      }
      return total;
    }

    @Override
    public int available() {
      return pipe.available();
    }

    @Override
    public void close() {
      closeInput();
    }
  }

  private final class Output extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
      while (source.hasRemaining()) {
        try {
          await(() -> pipe.write(source), writable, writeTimeout, "write");
        } catch (InterruptedIOException e) {
          pipe.reset(Pipe.UNFINISHED);
          throw e;
        }
      }
    }

    @Override
    public void close() {
      shutdownOutput();
    }
  }
}
