package io.graphene.cfe.internal.udp;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.cfe.internal.pool.Instance;
import io.graphene.cfe.internal.pool.Pool;
import io.graphene.cfe.internal.pool.Tally;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Relays each datagram by its header: to the owner of its route or, with none, to the instance that
 * its connection was dealt. All that it keeps can be lost at no cost to a session.
 */
public final class UdpRelay implements UdpSocket.Receiver {
  private static final int MAX_DEALT = 10_000;

  /** The most datagrams that wait for a probe. */
  private static final int MAX_HELD = 1024;

  private final Pool pool;
  private final Tally tally;
  private final EventLoop loop;
  private final Flows flows;
  private final CompletableFuture<UdpSocket.Sender> toClients = new CompletableFuture<>();
  private final UdpSocket socket;
  // Recent PUBs by connection id, the oldest first.
  private final Map<Long, Instance> dealt = new LinkedHashMap<>();
  private int held;
  private long lastRecon;

  /**
   * Starts listening on a loop that belongs to the caller.
   *
   * @throws GrapheneException if the address cannot be had
   */
  public UdpRelay(Pool pool, Tally tally, EventLoop loop, Address address, int maxFlows) {
    this.pool = pool;
    this.tally = tally;
    this.loop = loop;
    this.flows = new Flows(loop, tally, maxFlows, toClients::join, this::unreachable);
    this.socket = UdpSocket.bind(loop, address, this);
    toClients.complete(socket.sender());
    var sweep =
        loop.scheduleWithFixedDelay(() -> flows.closeIdle(System.nanoTime()), 1, 1, SECONDS);
    socket
        .channel()
        .closeFuture()
        .addListener(closed -> {
          sweep.cancel(false);
          flows.closeAll();
        });
  }

  /**
   * Frees the port. There is nothing to drain: a connection goes on through whichever front end
   * takes the port next, or through another that its client knows.
   */
  public void close() {
    if (socket.channel().isOpen()) {
      socket.channel().close().awaitUninterruptibly();
    }
  }

  @Override
  public void receive(Slice datagram, InetSocketAddress from) {
    Packet packet = Packet.read(datagram);
    if (packet == null || packet.isBare() || !toClients.isDone()) {
      return;
    }
    Instance instance = packet.route() == 0 ? deal(packet) : pool.owner(packet.route());
    if (instance != null) {
      relay(packet, datagram, from, instance);
    } else if (held < MAX_HELD && (packet.route() != 0 || isPub(packet))) {
      search(Slice.of(datagram.copy()), from);
    }
  }

  @Override
  public void caughtUp() {
    flows.flush();
  }

  private @Nullable Instance deal(Packet packet) {
    Instance instance = dealt.get(packet.id());
    if (instance == null && isPub(packet) && (instance = pool.next(List.of())) != null) {
      dealt.put(packet.id(), instance);
      tally.newSessions.increment();
      if (dealt.size() > MAX_DEALT) {
        dealt.remove(dealt.keySet().iterator().next());
      }
    }
    return instance;
  }

  private void relay(Packet packet, Slice datagram, InetSocketAddress from, Instance instance) {
    // A RECON heads each datagram of its first flight.
    if (isRecon(packet) && packet.id() != lastRecon) {
      lastRecon = packet.id();
      tally.reconnections.increment();
    }
    flows.send(datagram, from, instance);
  }

  /** Holds a datagram while the pool probes. If the pool cannot tell, the client sends again. */
  private void search(Slice datagram, InetSocketAddress from) {
    Packet packet = requireNonNull(Packet.read(datagram));
    held++;
    var _ =
        (packet.route() == 0 ? pool.awaitNext() : pool.awaitOwner(packet.route()))
            .whenCompleteAsync(
                (found, failure) -> {
                  held--;
                  if (failure != null || !socket.channel().isOpen()) {
                    return;
                  }
                  Instance instance = packet.route() == 0 ? deal(packet) : found.orElse(null);
                  if (instance == null) {
                    refuse(packet, datagram.length(), from);
                  } else {
                    relay(packet, datagram, from, instance);
                    flows.flush();
                  }
                },
                loop);
  }

  private void refuse(Packet packet, int size, InetSocketAddress to) {
    Packet answer = Packet.unknown(0, packet.id());
    if (packet.route() == 0) {
      tally.refused.increment();
      answer = Packet.of(0, packet.id(), new Message.ClearErr(pool.whyNoneIsReady()));
    } else if (isRecon(packet)) {
      tally.expired.increment();
      answer = Packet.of(0, packet.id(), new Message.Exp(0, Health.READY));
    }
    Slice bytes = answer.encode();
    if (bytes.length() <= size) {
      toClients.join().sendNow(bytes, to);
    }
  }

  /** A PUB that went to an instance that is down goes to the next when the client repeats it. */
  private void unreachable(Instance instance) {
    if (dealt.values().removeIf(instance::equals)) {
      tally.failovers.increment();
    }
    pool.reread();
  }

  private static boolean isRecon(Packet packet) {
    return packet.fragment() != null && packet.fragment().isWhole(MessageType.RECON);
  }

  private static boolean isPub(Packet packet) {
    return packet.fragment() != null && packet.fragment().mayOpen() && !isRecon(packet);
  }
}
