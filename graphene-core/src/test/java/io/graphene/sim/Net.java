package io.graphene.sim;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.datagram.ClientEndpoint;
import io.graphene.internal.datagram.Endpoint;
import io.graphene.internal.datagram.InstanceEndpoint;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.datagram.Port;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** A simulated network of datagrams between a world's instances and its clients. */
public final class Net {
  public static final InetSocketAddress INSTANCE = address(1, 7443);

  /** Every datagram that was sent, whatever became of it. */
  public final List<Datagram> log = new ArrayList<>();

  public final List<Host> clients = new ArrayList<>();

  public double loss;
  public double duplication;
  public Duration delay = Duration.ofMillis(1);

  /** Each datagram takes up to this much longer, which reorders them. */
  public Duration jitter = Duration.ZERO;

  /** Says which datagrams to drop, beside those lost by chance. */
  public Predicate<Datagram> drop = datagram -> false;

  /** Bytes a second towards the instance, shared by all clients, or 0 for no bottleneck. */
  public long rate;

  /** How long the bottleneck's queue may grow before it drops. */
  public Duration queue = Duration.ofMillis(20);

  public int overflows;

  private final VirtualTime time;
  private final Random random;
  private final Map<InetSocketAddress, Host> hosts = new HashMap<>();
  private long busyUntil;

  /** One datagram. */
  public record Datagram(InetSocketAddress from, InetSocketAddress to, byte[] bytes) {
    public boolean toInstance() {
      return to.getAddress().equals(INSTANCE.getAddress());
    }

    public Packet packet() {
      return Packet.read(Slice.of(bytes));
    }
  }

  Net(VirtualTime time, Random random) {
    this.time = time;
    this.random = random;
  }

  /** Returns an address from the range that is set aside for examples. */
  public static InetSocketAddress address(int host, int port) {
    return new InetSocketAddress("192.0.2." + host, port);
  }

  /** Returns the address of a world's instance, where the first is number 0. */
  public static InetSocketAddress addressOf(int instance) {
    return address(1, INSTANCE.getPort() + instance);
  }

  /** Returns the first instance's endpoint. */
  public InstanceEndpoint instance() {
    return (InstanceEndpoint) hosts.get(INSTANCE).endpoint;
  }

  /** Delivers a datagram for certain. */
  public void inject(Datagram datagram) {
    time.after(delay.toNanos(), () -> deliver(datagram));
  }

  /** Returns the bytes in the datagrams that match. */
  public long bytes(Predicate<Datagram> which) {
    return log.stream().filter(which).mapToLong(datagram -> datagram.bytes.length).sum();
  }

  Host serve(int instance, InstanceEngine engine) {
    Host host = new Host(addressOf(instance));
    host.endpoint = new InstanceEndpoint(host, engine, new Budget(64 << 20));
    return host;
  }

  Host newClient() {
    Host host = new Host(address(2 + clients.size() % 200, 40_000 + clients.size()));
    host.endpoint = new ClientEndpoint(host, "simulated", () -> {});
    clients.add(host);
    return host;
  }

  private void carry(Datagram datagram) {
    assertThat(datagram.bytes.length).isLessThanOrEqualTo(Packet.MAX);
    log.add(datagram);
    if (drop.test(datagram) || random.nextDouble() < loss) {
      return;
    }
    long wait = 0;
    if (rate > 0 && datagram.toInstance()) {
      long now = time.elapsed().toNanos();
      if (busyUntil - now > queue.toNanos()) {
        overflows++;
        return;
      }
      busyUntil = Math.max(busyUntil, now) + SECONDS.toNanos(datagram.bytes.length) / rate;
      wait = busyUntil - now;
    }
    for (int copies = random.nextDouble() < duplication ? 2 : 1; copies > 0; copies--) {
      long extra = (long) (random.nextDouble() * jitter.toNanos());
      time.after(wait + delay.toNanos() + extra, () -> deliver(datagram));
    }
  }

  private void deliver(Datagram datagram) {
    Host host = hosts.get(datagram.to);
    if (host != null && !host.isDead()) {
      host.endpoint.receive(Slice.of(datagram.bytes), datagram.from);
    }
  }

  /** One socket. */
  public final class Host extends Machine implements Port {
    public InetSocketAddress address;
    public Endpoint<?> endpoint;

    Host(InetSocketAddress address) {
      super(time);
      moveTo(address);
    }

    /** Changes the address as a NAT would. Whatever is sent to the old one is lost. */
    public void moveTo(InetSocketAddress next) {
      hosts.remove(address);
      hosts.put(next, this);
      address = next;
    }

    @Override
    public void send(Slice datagram, InetSocketAddress to) {
      if (!isDead()) {
        carry(new Datagram(address, to, datagram.copy()));
      }
    }

    @Override
    public void flush() {}

    @Override
    public String describe(InetSocketAddress peer) {
      return peer.toString();
    }

    @Override
    void wake() {
      endpoint.wake();
    }
  }
}
