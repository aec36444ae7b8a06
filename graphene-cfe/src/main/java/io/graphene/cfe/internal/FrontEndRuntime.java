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
import io.graphene.cfe.internal.udp.UdpRelay;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.netty.UdpSocket;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@link FrontEnd} over TCP, and perhaps UDP. */
public final class FrontEndRuntime implements FrontEnd {
  private static final int FIRST_PROBES_SECONDS = 3;

  // Probes have a thread of their own, or a busy relay would take its own delay for an instance's.
  private final EventLoopGroup probes = Transport.newGroup("graphene-cfe-probe", 1, true);
  private final Tally tally = new Tally();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Roster roster;
  private final Pool pool;
  private final TcpRelay relay;
  private final Optional<UdpRelay> udp;

  private record Relays(TcpRelay tcp, Optional<UdpRelay> udp) {}

  /** Starts listening, and takes ownership of the roster. With no flows it relays no UDP. */
  public FrontEndRuntime(Roster roster, TcpRelay.Settings settings, int udpFlows) {
    EventLoop loop = probes.next();
    this.roster = roster;
    this.pool = new Pool(roster, address -> TcpProbe.send(loop, address), loop, System::nanoTime);
    try {
      Relays relays =
          udpFlows == 0
              ? new Relays(new TcpRelay(pool, tally, settings), Optional.empty())
              : UdpSocket.onBoth(settings.address(), () -> startBoth(settings, udpFlows));
      this.relay = relays.tcp;
      this.udp = relays.udp;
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
      udp.ifPresent(UdpRelay::close);
      relay.drain().completeOnTimeout(null, NANOSECONDS.convert(grace), NANOSECONDS).join();
    }
    if (!stopped.getAndSet(true)) {
      relay.close();
      stopProbing();
    }
  }

  private Relays startBoth(TcpRelay.Settings settings, int flows) {
    TcpRelay tcp = new TcpRelay(pool, tally, settings);
    Address same = new Address(settings.address().host(), tcp.address().getPort());
    try {
      return new Relays(tcp, Optional.of(new UdpRelay(pool, tally, tcp.loop(), same, flows)));
    } catch (GrapheneException e) {
      tcp.close();
      throw e;
    }
  }

  private void stopProbing() {
    Transport.shutDown(probes);
    roster.close();
  }
}
