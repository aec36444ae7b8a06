package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.GrapheneException;
import io.graphene.internal.datagram.Endpoint;
import io.graphene.internal.datagram.InstanceEndpoint;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.wire.Slice;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link InstanceEngine} over UDP. One event loop reads the socket, and each connection
 * belongs to the loop that its id picks, wherever its datagrams come from.
 */
public final class UdpListener {
  /** The most datagrams that wait for another loop. More are dropped, as the kernel would. */
  private static final int MAX_HANDED_OVER = 4096;

  private final List<Shard> shards = new ArrayList<>();
  private final CompletableFuture<UdpSocket> socket = new CompletableFuture<>();

  /**
   * Starts listening on event loops that belong to the caller. The socket closes with them.
   *
   * @throws GrapheneException if the address cannot be had
   */
  public UdpListener(InstanceEngine engine, Address address, EventLoopGroup group) {
    Budget budget = new Budget(Budget.defaultLimit() / 4);
    List<EventLoop> loops = new ArrayList<>();
    group.forEach(loop -> loops.add((EventLoop) loop));
    loops.forEach(loop -> shards.add(new Shard(loop, engine, budget, loops.size())));
    socket.complete(UdpSocket.bind(shards.get(0).loop(), address, this::receive));
    shards.forEach(Shard::start);
  }

  /** Returns how many connections it holds, with those that linger. */
  public int connections() {
    return shards.stream().mapToInt(shard -> shard.endpoint.size()).sum();
  }

  /** Has every connection check its standing now, not at its next tick. */
  public void tickNow() {
    shards.forEach(shard -> shard.execute(shard.endpoint::tick));
  }

  /** Takes no more connections, and tells each one why it ends. */
  public void closeConnections(GrapheneException why) {
    shards.forEach(shard -> shard.execute(() -> shard.endpoint.closeAll(why)));
  }

  private void receive(Slice datagram, InetSocketAddress from) {
    if (datagram.length() < Packet.HEADER || datagram.length() > Packet.MAX || !socket.isDone()) {
      return;
    }
    // The id is the header's last field.
    int pick = Byte.toUnsignedInt(datagram.array()[datagram.offset() + Packet.HEADER - 1]);
    Shard shard = shards.get(pick % shards.size());
    if (shard.loop().inEventLoop()) {
      shard.endpoint.receive(datagram, from);
    } else if (shard.handedOver.get() < MAX_HANDED_OVER) {
      Slice copy = Slice.of(datagram.copy());
      shard.handedOver.incrementAndGet();
      shard.execute(() -> {
        shard.handedOver.decrementAndGet();
        shard.endpoint.receive(copy, from);
      });
    }
  }

  private final class Shard extends UdpPort {
    final InstanceEndpoint endpoint;
    final AtomicInteger handedOver = new AtomicInteger();

    private UdpSocket.@Nullable Sender sender;

    Shard(EventLoop loop, InstanceEngine engine, Budget budget, int count) {
      super(loop);
      endpoint = new InstanceEndpoint(this, engine, budget, count);
    }

    void start() {
      var _ = loop().scheduleWithFixedDelay(endpoint::tick, Limits.TICK, Limits.TICK, NANOSECONDS);
    }

    @Override
    Endpoint<?> endpoint() {
      return endpoint;
    }

    @Override
    public void send(Slice datagram, InetSocketAddress to) {
      if (sender == null) {
        sender = socket.join().sender();
      }
      sender.send(datagram, to);
    }

    @Override
    public void flush() {
      if (sender != null) {
        sender.flush();
      }
    }
  }
}
