package io.graphene.benchmarks.tunnel;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** Both plaintext ends of the benchmark: the target, and the clients that check its answers. */
final class Traffic implements AutoCloseable {
  private static final int THREADS = 32;
  private static final int MESSAGE = 100;
  private static final int BLOCK = 256 * 1024;
  private static final byte ECHO = 1;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocketChannel target = ServerSocketChannel.open();
  private final ExecutorService threads = Workers.pool("traffic", 2 * THREADS, THREADS);

  Traffic() throws IOException {
    target.bind(new InetSocketAddress(LOOPBACK, 0), 1024);
    for (int i = 0; i < THREADS / 2; i++) {
      threads.execute(this::serve);
    }
  }

  int port() {
    return target.socket().getLocalPort();
  }

  /** Has each client connect, echo 100 bytes and close, over and over. Returns the count. */
  long connections(int port, int clients, Duration time)
      throws InterruptedException, ExecutionException {
    long end = System.nanoTime() + time.toNanos();
    Callable<Long> client =
        () -> {
          long count = 0;
          do {
            echo(port);
            count++;
          } while (System.nanoTime() - end < 0);
          return count;
        };
    long total = 0;
    for (Future<Long> count : threads.invokeAll(Collections.nCopies(clients, client))) {
      total += count.get();
    }
    return total;
  }

  /** Uploads on one connection, and returns the bytes, which the target has confirmed. */
  static long upload(int port, Duration time) throws IOException {
    long end = System.nanoTime() + time.toNanos();
    ByteBuffer block = ByteBuffer.allocateDirect(BLOCK);
    try (SocketChannel socket = connect(port)) {
      long sent = 0;
      while (System.nanoTime() - end < 0) {
        sent += socket.write(block.clear());
      }
      socket.shutdownOutput();
      if (fill(socket, block.clear().limit(Long.BYTES)).getLong() != sent) {
        throw new IllegalStateException("the target did not get every byte");
      }
      return sent;
    }
  }

  @Override
  public void close() throws IOException {
    target.close();
    threads.shutdownNow();
  }

  private static void echo(int port) throws IOException {
    byte[] message = new byte[MESSAGE];
    Arrays.fill(message, ECHO);
    try (SocketChannel socket = connect(port)) {
      socket.write(ByteBuffer.wrap(message));
      // One byte more than the answer, so that it reads to the target's close.
      if (!fill(socket, ByteBuffer.allocate(MESSAGE + 1)).equals(ByteBuffer.wrap(message))) {
        throw new IllegalStateException("the echo is wrong");
      }
    }
  }

  private static SocketChannel connect(int port) throws IOException {
    return SocketChannel.open(new InetSocketAddress(LOOPBACK, port))
        .setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  /** Reads until the buffer is full or the input ends, and flips it. */
  private static ByteBuffer fill(SocketChannel socket, ByteBuffer buffer) throws IOException {
    boolean open = true;
    while (open && buffer.hasRemaining()) {
      open = socket.read(buffer) >= 0;
    }
    return buffer.flip();
  }

  private void serve() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(BLOCK);
    while (target.isOpen()) {
      try (SocketChannel socket = target.accept()) {
        long count = fill(socket, buffer.clear().limit(MESSAGE)).remaining();
        if (count > 0 && buffer.get(0) != ECHO) {
          for (int more; (more = socket.read(buffer.clear())) >= 0; ) {
            count += more;
          }
          buffer.clear().putLong(count).flip();
        }
        socket.write(buffer);
      } catch (IOException gone) {
        // A probe has hung up, or the run is over. A client reports any loss of its own.
      }
    }
  }
}
