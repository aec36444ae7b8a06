package io.graphene.benchmarks.suites;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import javax.net.ServerSocketFactory;

/** A loopback server with a thread for each connection: the far end of a transfer, or a link. */
final class Listener implements AutoCloseable {
  private static final ThreadFactory THREADS = Workers.daemons("listener");

  /** 1 Gbit/s. */
  private static final int NANOS_PER_BYTE = 8;

  /** How far a link that fell behind may catch up: enough for a late wake-up, and no more. */
  private static final long BURST_NANOS = 2_000_000;

  private final ServerSocket listener;

  private interface Service {
    void serve(Socket socket) throws IOException;
  }

  private Listener(ServerSocketFactory sockets, Service service) throws IOException {
    listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    THREADS.newThread(() -> accept(service)).start();
  }

  /** Starts a receiver of {@link Transfer}s. */
  static Listener sink(ServerSocketFactory sockets) throws IOException {
    return new Listener(
        sockets,
        socket -> new Transfer(socket.getInputStream(), socket.getOutputStream()).receive());
  }

  /** Starts a relay to another port that passes 1 Gbit/s in each direction. */
  static Listener gigabitLinkTo(int port) throws IOException {
    return new Listener(
        ServerSocketFactory.getDefault(),
        near -> {
          try (Socket far = new Socket(InetAddress.getLoopbackAddress(), port)) {
            start(far, from -> pace(from.getInputStream(), near.getOutputStream()));
            pace(near.getInputStream(), far.getOutputStream());
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept(Service service) {
    try {
      while (true) {
        start(listener.accept(), service);
      }
    } catch (IOException closed) {
      // The benchmark is done with this listener.
    }
  }

  private static void start(Socket socket, Service service) throws IOException {
    socket.setTcpNoDelay(true);
    Runnable task =
        () -> {
          try (socket) {
            service.serve(socket);
          } catch (IOException ended) {
            // If a transfer was under way, its sender fails for want of the checksum.
          }
        };
    THREADS.newThread(task).start();
  }

  private static void pace(InputStream from, OutputStream to) throws IOException {
    byte[] buffer = new byte[64 * 1024];
    long due = System.nanoTime();
    for (int read; (read = from.read(buffer)) >= 0; ) {
      due = Math.max(due, System.nanoTime() - BURST_NANOS) + (long) read * NANOS_PER_BYTE;
      LockSupport.parkNanos(due - System.nanoTime());
      to.write(buffer, 0, read);
    }
  }
}
