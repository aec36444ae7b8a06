package io.graphene.cfe;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Answers probes by itself, and leaves every other connection to the test. */
final class FakeInstance implements AutoCloseable {
  /** Connections that ended before their first message. */
  final AtomicInteger abandoned = new AtomicInteger();

  volatile long route;
  volatile Health health = Health.READY;
  private final ServerSocket listener;
  private final Thread thread = new Thread(this::serve, "fake-instance");
  private final BlockingQueue<Opened> opened = new LinkedBlockingQueue<>();
  private final Queue<Wire> wires = new ConcurrentLinkedQueue<>();

  private record Opened(Wire wire, Message opening) {}

  FakeInstance(long route) throws IOException {
    this(route, 0);
  }

  FakeInstance(long route, int port) throws IOException {
    this.route = route;
    this.listener = new ServerSocket(port, 128, InetAddress.getLoopbackAddress());
    thread.setDaemon(true);
    thread.start();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Waits for a connection, and asserts that this is its first message. */
  Wire accept(Message opening) throws InterruptedException {
    Opened next = opened.poll(60, SECONDS);
    assertThat(next).as("a connection").isNotNull();
    assertThat(next.opening.encode()).isEqualTo(opening.encode());
    return next.wire;
  }

  boolean hasConnections() {
    return !opened.isEmpty();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    // The port goes on listening until the thread has left accept().
    Fleet.soon().until(() -> !thread.isAlive());
    for (Wire wire : wires) {
      wire.close();
    }
  }

  private void serve() {
    try {
      while (!listener.isClosed()) {
        Wire wire = new Wire(listener.accept());
        wires.add(wire);
        var _ = Fleet.inBackground(() -> greet(wire));
      }
    } catch (IOException closed) {
      // Closing the listener is how this loop ends.
    }
  }

  private void greet(Wire wire) {
    try {
      Message opening = wire.receive();
      if (opening instanceof Message.Recon recon && recon.key().isProbe()) {
        wire.send(new Message.Exp(route, health)).close();
      } else {
        opened.add(new Opened(wire, opening));
      }
    } catch (IOException givenUp) {
      abandoned.incrementAndGet();
    }
  }
}
