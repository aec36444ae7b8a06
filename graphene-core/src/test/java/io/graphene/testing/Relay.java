package io.graphene.testing;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** A TCP relay on loopback that counts bytes and, on request, fails as real networks do. */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener;
  private final Set<Flow> flows = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicLong bytes = new AtomicLong();
  private volatile int targetPort;
  private volatile boolean frozen;

  /** Starts relaying to a port on loopback. */
  public Relay(int targetPort) {
    this.targetPort = targetPort;
    try {
      listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    start(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns its address as HOST:PORT. */
  public String address() {
    return "127.0.0.1:" + port();
  }

  /** Sends new connections to another port. */
  public void retarget(int port) {
    targetPort = port;
  }

  /** Returns how many connections it has accepted. */
  public int connections() {
    return connections.get();
  }

  /** Returns the bytes relayed, in both directions together. */
  public long bytes() {
    return bytes.get();
  }

  /** Resets every open connection. New ones still work. */
  public void cut() {
    flows.forEach(Flow::reset);
  }

  /** Silently drops all that the open connections carry from now on, their ends included. */
  public void forget() {
    flows.forEach(flow -> flow.dropsRequests = true);
    loseResponses();
  }

  /** Silently drops what the target sends on the open connections. */
  public void loseResponses() {
    flows.forEach(flow -> flow.dropsResponses = true);
  }

  /** Sets whether new connections are accepted and then ignored, as by a server that hangs. */
  public void hang(boolean hanging) {
    frozen = hanging;
    if (hanging) {
      forget();
    }
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    cut();
  }

  private void accept() {
    try {
      while (!listener.isClosed()) {
        Flow flow = new Flow(listener.accept());
        connections.incrementAndGet();
        flows.add(flow);
        start(flow::run);
      }
    } catch (IOException closed) {
      // Closing the listener is how this loop ends.
    }
  }

  private static void start(Runnable task) {
    Workers.daemons("relay").newThread(task).start();
  }

  private final class Flow {
    private final Socket client;
    private final Socket target = new Socket();
    private final AtomicInteger halvesOpen = new AtomicInteger(2);
    volatile boolean dropsRequests = frozen;
    volatile boolean dropsResponses = frozen;

    Flow(Socket client) {
      this.client = client;
    }

    void run() {
      try {
        if (!dropsRequests) {
          target.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort), 5000);
          target.setTcpNoDelay(true);
          client.setTcpNoDelay(true);
          start(() -> copy(target, client, () -> dropsResponses));
        }
        copy(client, target, () -> dropsRequests);
      } catch (IOException refused) {
        reset();
      }
    }

    void reset() {
      for (Socket socket : List.of(client, target)) {
        try (socket) {
          socket.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
          // Nothing is left to reset.
        }
      }
      flows.remove(this);
    }

    private void copy(Socket from, Socket to, BooleanSupplier dropping) {
      byte[] buffer = new byte[64 * 1024];
      try {
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
          if (!dropping.getAsBoolean()) {
            bytes.addAndGet(count);
            to.getOutputStream().write(buffer, 0, count);
          }
        }
        if (!dropping.getAsBoolean()) {
          to.shutdownOutput();
          endHalf();
        }
      } catch (IOException broken) {
        if (!dropping.getAsBoolean()) {
          reset();
        }
      }
    }

    private void endHalf() throws IOException {
      if (halvesOpen.decrementAndGet() == 0) {
        client.close();
        target.close();
        flows.remove(this);
      }
    }
  }
}
