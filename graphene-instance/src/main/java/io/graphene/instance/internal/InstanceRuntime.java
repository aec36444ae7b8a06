package io.graphene.instance.internal;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.client.internal.Waiting;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.call.QuickLane;
import io.graphene.internal.call.Workers;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Refusal;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** A {@link GrapheneServer} over TCP, and perhaps UDP. */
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
  private final Listeners listener;
  private final AtomicBoolean stopped = new AtomicBoolean();

  /** Starts listening, and takes ownership of the directory. */
  public InstanceRuntime(
      KeyDirectory directory,
      Clock clock,
      InstanceSettings settings,
      Routes routes,
      Address address,
      int ioThreads,
      boolean udp) {
    this.directory = directory;
    try {
      this.router = routes.router();
    } catch (GrapheneException e) {
      directory.close();
      throw e;
    }
    // With any other suite on offer, a single PUB could hold an event loop for long.
    boolean allQuick =
        settings.admission().suites().stream().allMatch(SuiteSpec::shakesHandsQuickly);
    Executor workers = allQuick ? new QuickLane(handshakes) : handshakes;
    this.engine = new InstanceEngine(new Party(directory, clock, workers), settings, router);
    readyWhen(() -> true);
    try {
      this.listener = Listeners.start(engine, address, ioThreads, udp);
    } catch (GrapheneException e) {
      router.close();
      directory.close();
      throw e;
    }
    directory.onRevocation(listener::tickNow);
  }

  @Override
  public void readyWhen(BooleanSupplier test) {
    engine.readyWhen(() -> router.streams().isReady() && test.getAsBoolean());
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
    Waiting.checkMayWait("shut down from another thread");
    engine.drain();
    listener.tickNow();
    Waiting.until(
        () -> stopped.get() || (engine.isQuiet(System.nanoTime()) && router.streams().isIdle()),
        grace);
    if (stopped.getAndSet(true)) {
      return;
    }
    Refusal why = new Refusal(Reason.DRAINING, "the instance has shut down");
    listener.closeConnections(why.toException(false));
    Waiting.until(() -> listener.connections() == 0, LAST_WORDS);
    router.streams().abort(why);
    listener.close();
    engine.sessions().clear();
    handshakes.shutdown();
    router.close();
    directory.close();
  }
}
