package io.graphene.benchmarks.measure;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP relay that counts bytes, and can keep a server's connections after their clients go. */
final class Relay implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool(Workers.daemons("relay"));
  private final Queue<Connection> connections = new ConcurrentLinkedQueue<>();
  private final Queue<Socket> parked = new ConcurrentLinkedQueue<>();
  private final AtomicLong bytes = new AtomicLong();
  private final Phaser copying = new Phaser(1);
  private final ServerSocket listener;

  Relay(InetSocketAddress server) throws IOException {
    listener = new ServerSocket(0, 50, server.getAddress());
    threads.execute(() -> accept(server));
  }

  InetSocketAddress address() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  /** Returns the bytes that have passed in both directions. */
  long bytes() {
    return bytes.get();
  }

  /** Waits until both sides have ended each connection so far. */
  void awaitEnded() throws IOException, InterruptedException, TimeoutException {
    copying.awaitAdvanceInterruptibly(copying.arrive(), 30, SECONDS);
    for (Connection ended; (ended = connections.poll()) != null; ) {
      ended.client.close();
      if (!ended.parking) {
        ended.server.close();
      }
    }
  }

  /** Cuts off the clients so far. The server sees their connections stay open and fall silent. */
  void park() throws IOException, InterruptedException, TimeoutException {
    for (Connection connection : connections) {
      connection.parking = true;
      parked.add(connection.server);
      connection.server.shutdownInput();
      connection.client.close();
    }
    awaitEnded();
  }

  /** Closes and forgets every socket. */
  @Override
  public void close() throws IOException {
    listener.close();
    for (Connection connection : connections) {
      connection.client.close();
      connection.server.close();
    }
    dropParked();
    threads.shutdown();
  }

  /** Closes and forgets the parked sockets. */
  void dropParked() throws IOException {
    for (Socket socket; (socket = parked.poll()) != null; ) {
      socket.close();
    }
  }

  private void accept(InetSocketAddress server) {
    try {
      while (true) {
        Socket client = listener.accept();
        Connection connection =
            new Connection(client, new Socket(server.getAddress(), server.getPort()));
        connections.add(connection);
        copying.bulkRegister(2);
        threads.execute(() -> connection.copy(connection.client, connection.server));
        threads.execute(() -> connection.copy(connection.server, connection.client));
      }
    } catch (IOException closed) {
      // Either the relay was closed, or the server has gone and the client's call will fail.
    }
  }

  private final class Connection {
    final Socket client;
    final Socket server;
    volatile boolean parking;

    Connection(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void copy(Socket from, Socket to) {
      byte[] buffer = new byte[64 * 1024];
      try {
        try {
          to.setTcpNoDelay(true);
          for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
            bytes.addAndGet(read);
            to.getOutputStream().write(buffer, 0, read);
          }
        } finally {
          if (!parking) {
            to.shutdownOutput();
          }
        }
      } catch (IOException reset) {
        // A reset ends this direction, as the end of the stream does.
      } finally {
        copying.arriveAndDeregister();
      }
    }
  }
}
