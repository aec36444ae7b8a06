package io.graphene.cfe.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.cfe.FrontEnd;
import io.graphene.cfe.internal.pool.Instance;
import io.graphene.cfe.internal.pool.Pool;
import io.graphene.cfe.internal.pool.Roster;
import io.graphene.cfe.internal.pool.Tally;
import io.graphene.cfe.internal.tcp.TcpProbe;
import io.graphene.cfe.internal.tcp.TcpRelay;
import io.graphene.internal.netty.Transport;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@link FrontEnd} over TCP. */
public final class FrontEndRuntime implements FrontEnd {
  private static final int FIRST_PROBES_SECONDS = 3;

  // Probes have a thread of their own, or a busy relay would take its own delay for an instance's.
  private final EventLoopGroup probes = Transport.newGroup("graphene-cfe-probe", 1, true);
  private final Tally tally = new Tally();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Roster roster;
  private final Pool pool;
  private final TcpRelay relay;

  /** Starts listening, and takes ownership of the roster. */
  public FrontEndRuntime(Roster roster, TcpRelay.Settings settings) {
    EventLoop loop = probes.next();
    this.roster = roster;
    this.pool = new Pool(roster, address -> TcpProbe.send(loop, address), loop, System::nanoTime);
    try {
      this.relay = new TcpRelay(pool, tally, settings);
    } catch (GrapheneException e) {
      stopProbing();
      throw e;
    }
    pool.start().completeOnTimeout(null, FIRST_PROBES_SECONDS, SECONDS).join();
  }

  @Override
  public InetSocketAddress address() {
    return relay.address();
  }

  @Override
  public boolean isReady() {
    return !relay.isDraining() && pool.hasReady();
  }

  @Override
  public List<InstanceStatus> instances() {
    return pool.instances().stream().map(Instance::status).toList();
  }

  @Override
  public Counts counts() {
    return tally.counts();
  }

  @Override
  public void replaceInstances(List<String> addresses, @Nullable Path file) {
    roster.replace(addresses.stream().map(Roster::parse).toList(), file);
    pool.reread();
  }

  @Override
  public void shutdown(Duration grace) {
    if (Transport.onEventLoop()) {
      throw new IllegalStateException("an event loop must not wait; shut down from another thread");
    }
    if (!stopped.get()) {
      relay.drain().completeOnTimeout(null, NANOSECONDS.convert(grace), NANOSECONDS).join();
    }
    if (!stopped.getAndSet(true)) {
      relay.close();
      stopProbing();
    }
  }

  private void stopProbing() {
    Transport.shutDown(probes);
    roster.close();
  }
}
