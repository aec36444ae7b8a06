package io.graphene.client.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.DatagramFlow;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.Tunnel;
import io.graphene.client.internal.stream.Flow;
import io.graphene.internal.call.Failures;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * A {@link Tunnel} for UDP. Each sender gets a flow, and so a socket of its own at the instance.
 */
public final class DatagramTunnel implements Tunnel {
  /** The most senders at once. Past it the one that has been quiet longest gives way. */
  private static final int MAX_FLOWS = 1024;

  private static final long IDLE = SECONDS.toNanos(30);
  private static final ThrottledLog LOG = new ThrottledLog(Tunnel.class);
  private static final Request OPEN = Request.of(DATAGRAM_METHOD, new byte[0]);

  private final ClientRuntime client;
  // In order of last use. It belongs to the client's loop.
  private final Map<InetSocketAddress, Sender> senders = new LinkedHashMap<>(16, 0.75f, true);
  private final AtomicInteger open = new AtomicInteger();
  private final CompletableFuture<UdpSocket.Sender> replies = new CompletableFuture<>();
  private final UdpSocket socket;
  private final InetSocketAddress address;

  /** Starts listening. */
  public DatagramTunnel(ClientRuntime client, Address address, boolean allowRemote) {
    TunnelRuntime.checkPlace(address, allowRemote);
    this.client = client;
    this.socket = UdpSocket.bind(client.loop(), address, this::carry);
    this.address = (InetSocketAddress) socket.channel().localAddress();
    replies.complete(socket.sender());
    var sweep = client.loop().scheduleWithFixedDelay(this::closeIdle, 1, 1, SECONDS);
    socket
        .channel()
        .closeFuture()
        .addListener(closed -> {
          sweep.cancel(false);
          List.copyOf(senders.values()).forEach(Sender::close);
        });
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public int connections() {
    return open.get();
  }

  /** Stops at once, since nothing says when a sender is done. */
  @Override
  public void shutdown(Duration grace) {
    Waiting.checkMayWait("shut down from another thread");
    if (socket.channel().isOpen()) {
      socket.channel().close().awaitUninterruptibly();
    }
  }

  private void carry(Slice datagram, InetSocketAddress from) {
    if (datagram.length() > DatagramFlow.MAX_SIZE || !replies.isDone()) {
      return;
    }
    Sender sender = senders.get(from);
    if (sender == null) {
      if (senders.size() >= MAX_FLOWS) {
        senders.values().iterator().next().close();
      }
      sender = new Sender(from);
      sender.start();
    }
    sender.usedAt = System.nanoTime();
    sender.flow.send(datagram.copy());
  }

  private void closeIdle() {
    long now = System.nanoTime();
    senders.values().stream()
        .filter(each -> now - each.usedAt > IDLE)
        .toList()
        .forEach(Sender::close);
  }

  private final class Sender {
    final InetSocketAddress from;
    final Flow flow = new Flow(client.loop(), OPEN.method(), Map.of(), (_, bytes) -> reply(bytes));
    long usedAt;

    private @Nullable CompletableFuture<Response> opening;

    Sender(InetSocketAddress from) {
      this.from = from;
    }

    void start() {
      senders.put(from, this);
      open.incrementAndGet();
      opening = client.submit(OPEN, flow);
      var _ = flow.ended().whenComplete((done, failure) -> ended(failure));
    }

    void close() {
      if (senders.remove(from, this)) {
        open.decrementAndGet();
        requireNonNull(opening).cancel(false);
        flow.close();
      }
    }

    private void ended(@Nullable Throwable failure) {
      if (failure != null && senders.containsValue(this)) {
        LOG.log(
            Level.WARN, () -> "cannot carry datagrams: " + Failures.typed(failure).getMessage());
      }
      close();
    }

    private void reply(byte[] datagram) {
      usedAt = System.nanoTime();
      replies.join().sendNow(Slice.of(datagram), from);
    }
  }
}
