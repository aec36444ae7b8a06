package io.graphene.cfe.internal.udp;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.cfe.internal.pool.Instance;
import io.graphene.cfe.internal.pool.Tally;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.event.Level;

/**
 * A socket for each client address and instance. The instance sees each address as a port of its
 * own, so it validates them itself, and nobody can divert a connection by copying its id.
 */
final class Flows {
  private static final long IDLE = SECONDS.toNanos(60);

  /** An instance gives a handshake no longer, and a client that is in one keeps sending. */
  private static final long UNPROVEN_IDLE = SECONDS.toNanos(10);

  private static final ThrottledLog LOG = new ThrottledLog(UdpRelay.class);

  private final EventLoop loop;
  private final Tally tally;
  private final int limit;
  private final Supplier<UdpSocket.Sender> toClients;
  private final Consumer<Instance> unreachable;
  // Each in order of last use. A flow is proven once its instance has sealed a record for it, which
  // takes a member's keys, so a flood of strangers pushes out only other strangers.
  private final Map<Key, Flow> unproven = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Key, Flow> proven = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<Flow> unflushed = new HashSet<>();

  private record Key(InetSocketAddress client, Instance instance) {}

  Flows(
      EventLoop loop,
      Tally tally,
      int limit,
      Supplier<UdpSocket.Sender> toClients,
      Consumer<Instance> unreachable) {
    this.loop = loop;
    this.tally = tally;
    this.limit = limit;
    this.toClients = toClients;
    this.unreachable = unreachable;
  }

  void send(Slice datagram, InetSocketAddress client, Instance instance) {
    Key key = new Key(client, instance);
    Flow flow = proven.containsKey(key) ? proven.get(key) : unproven.get(key);
    if (flow == null) {
      if (proven.size() + unproven.size() >= limit) {
        (unproven.size() > limit / 8 ? unproven : proven).values().iterator().next().close();
      }
      flow = new Flow(key);
      Throwable failure = flow.socket.failure();
      if (failure != null) {
        flow.socket.close();
        flow.failed(failure);
        return;
      }
      unproven.put(key, flow);
      instance.opened();
      tally.flows.incrementAndGet();
    }
    flow.usedAt = System.nanoTime();
    flow.sender.send(datagram, instance.address());
    unflushed.add(flow);
    tally.bytesFromClients.add(datagram.length());
  }

  void flush() {
    List<Flow> due = List.copyOf(unflushed);
    unflushed.clear();
    due.forEach(flow -> flow.sender.flush());
  }

  void closeIdle(long now) {
    closeUsedBefore(now - UNPROVEN_IDLE, unproven);
    closeUsedBefore(now - IDLE, proven);
  }

  void closeAll() {
    Stream.concat(unproven.values().stream(), proven.values().stream())
        .toList()
        .forEach(Flow::close);
  }

  private static void closeUsedBefore(long time, Map<Key, Flow> flows) {
    flows.values().stream().takeWhile(flow -> flow.usedAt - time < 0).toList().forEach(Flow::close);
  }

  private final class Flow implements UdpSocket.Receiver {
    final Key key;
    final UdpSocket socket;
    final UdpSocket.Sender sender;
    long usedAt;

    Flow(Key key) {
      this.key = key;
      this.socket = UdpSocket.connect(loop, key.instance.address(), this);
      this.sender = socket.sender();
    }

    @Override
    public void receive(Slice datagram, InetSocketAddress from) {
      if (unproven.containsKey(key)) {
        Packet packet = Packet.read(datagram);
        if (packet != null && packet.sealed() != null && unproven.remove(key, this)) {
          proven.put(key, this);
        }
      }
      toClients.get().send(datagram, key.client);
      tally.bytesFromInstances.add(datagram.length());
    }

    @Override
    public void caughtUp() {
      toClients.get().flush();
    }

    @Override
    public void failed(Throwable cause) {
      String why =
          UdpSocket.isRefusal(cause) ? "it is down, or lacks --udp" : Transport.describe(cause);
      LOG.log(Level.WARN, () -> "cannot relay UDP to " + key.instance + ": " + why);
      unreachable.accept(key.instance);
    }

    void close() {
      if (unproven.remove(key, this) || proven.remove(key, this)) {
        sender.flush();
        socket.close();
        key.instance.closed();
        tally.flows.decrementAndGet();
      }
    }
  }
}
