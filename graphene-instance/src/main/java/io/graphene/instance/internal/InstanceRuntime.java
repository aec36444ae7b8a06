package io.graphene.instance.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.call.Workers;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.TcpListener;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.wire.Health;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A {@link GrapheneServer} over TCP. */
public final class InstanceRuntime implements GrapheneServer {
  /** The most PUBs that wait for a worker. More are told to come back. */
  private static final int HANDSHAKE_QUEUE = 1024;

  /** How long clients get to read their last message. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(1);

  private final KeyDirectory directory;
  private final Router router;
  private final ExecutorService handshakes =
      Workers.pool(
          "graphene-handshake", Runtime.getRuntime().availableProcessors(), HANDSHAKE_QUEUE);
  private final InstanceEngine engine;
  private final TcpListener listener;
  private final AtomicBoolean stopped = new AtomicBoolean();

  /** Starts listening, and takes ownership of the directory. */
  public InstanceRuntime(
      KeyDirectory directory,
      Clock clock,
      InstanceSettings settings,
      Routes routes,
      Address address,
      int ioThreads) {
    this.directory = directory;
    this.router = routes.router();
    this.engine = new InstanceEngine(new Party(directory, clock, handshakes), settings, router);
    try {
      this.listener = new TcpListener(engine, address, ioThreads, TcpListener.MAX_PENDING);
    } catch (GrapheneException e) {
      directory.close();
      throw e;
    }
    directory.onRevocation(listener::tickNow);
  }

  @Override
  public void readyWhen(BooleanSupplier test) {
    engine.readyWhen(test);
  }

  @Override
  public boolean isReady() {
    return engine.health() == Health.READY;
  }

  @Override
  public int sessions() {
    return engine.sessions().size();
  }

  public KeyDirectory directory() {
    return directory;
  }

  public InstanceEngine engine() {
    return engine;
  }

  @Override
  public InetSocketAddress address() {
    return listener.address();
  }

  @Override
  public void shutdown(Duration grace) {
    if (Transport.onEventLoop()) {
      throw new IllegalStateException("an event loop must not wait; shut down from another thread");
    }
    engine.drain();
    listener.tickNow();
    waitUntil(() -> stopped.get() || engine.isQuiet(System.nanoTime()), grace);
    if (stopped.getAndSet(true)) {
      return;
    }
    listener.closeConnections(new GrapheneException(Reason.DRAINING, "the instance has shut down"));
    waitUntil(() -> listener.openSockets() == 0, LAST_WORDS);
    listener.close();
    engine.sessions().clear();
    handshakes.shutdown();
    router.close();
    directory.close();
  }

  private static void waitUntil(BooleanSupplier condition, Duration limit) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()
        && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    }
  }
}
