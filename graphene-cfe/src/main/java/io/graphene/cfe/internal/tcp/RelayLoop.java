package io.graphene.cfe.internal.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cfe.internal.pool.Pool;
import io.graphene.cfe.internal.pool.Tally;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.netty.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One event loop's connections, with their bounds. One timer serves them all. */
final class RelayLoop {
  private static final int TICK_MILLIS = 250;

  final Pool pool;
  final Tally tally;
  final long silence;
  final Spares spares = new Spares(this);
  private final EventLoop loop;
  private final Bootstrap bootstrap;
  private final int maxConnections;
  private final int maxPending;
  private final long maxPendingBytes;
  private final Set<Arrival> arrivals = new LinkedHashSet<>();
  private final Set<Splice> splices = new HashSet<>();
  // The splices that only wait for their clients to close, the oldest first.
  private final Set<Splice> spent = new LinkedHashSet<>();

  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private long pendingBytes;
  private boolean draining;
  private boolean askingToLeave;

  RelayLoop(EventLoop loop, Pool pool, Tally tally, TcpRelay.Settings settings) {
    this.loop = loop;
    this.pool = pool;
    this.tally = tally;
    this.maxConnections = settings.bounds().connections();
    this.silence = settings.bounds().silence().toNanos();
    this.maxPending = Math.max(1, settings.bounds().pending() / settings.threads());
    this.maxPendingBytes = Limits.STRANGERS_BYTES / settings.threads();
    this.bootstrap =
        Transport.client(loop)
            .option(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .option(ChannelOption.AUTO_CLOSE, false);
    var _ =
        loop.scheduleWithFixedDelay(
            () -> tick(System.nanoTime()), TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
  }

  void accept(Channel channel) {
    Arrival arrival = new Arrival(this, System.nanoTime());
    arrivals.add(arrival);
    tally.pending.incrementAndGet();
    channel.pipeline().addLast(arrival.client);
    makeRoom();
  }

  /** Opens the second leg on this loop, so that a connection never crosses threads. */
  void connect(InetSocketAddress address, Leg leg, Runnable connected, Consumer<String> failed) {
    bootstrap
        .handler(leg)
        .connect(address)
        .addListener(attempt -> {
          if (attempt.isSuccess()) {
            connected.run();
          } else {
            // When no socket could be had, Netty says so on a thread of its own.
            loop.execute(() -> failed.accept(Transport.describe(attempt.cause())));
          }
        });
  }

  /** Counts bytes that an arrival has to keep. */
  void charge(int bytes) {
    pendingBytes += bytes;
    makeRoom();
  }

  /**
   * Takes one of the places for relayed connections.
   *
   * @throws GrapheneException with {@link Reason#OVERLOADED} if none is free
   */
  void admit() {
    if (tally.connections.incrementAndGet() <= maxConnections) {
      return;
    }
    if (spent.isEmpty()) {
      unadmit();
      throw new GrapheneException(
          Reason.OVERLOADED, "connections are at their limit of " + maxConnections);
    }
    // Otherwise strangers whom the instances have turned away could hold every place.
    Splice oldest = spent.iterator().next();
    spent.remove(oldest);
    oldest.abort();
  }

  void unadmit() {
    tally.connections.decrementAndGet();
  }

  void add(Splice splice) {
    splices.add(splice);
  }

  /** Notes that a splice has passed on all that its instance will say, and so may give way. */
  void spent(Splice splice) {
    spent.add(splice);
  }

  void remove(Splice splice) {
    splices.remove(splice);
    spent.remove(splice);
    unadmit();
    checkDrained();
  }

  void remove(Arrival arrival) {
    arrivals.remove(arrival);
    pendingBytes -= arrival.charged();
    tally.pending.decrementAndGet();
    checkDrained();
  }

  boolean isDraining() {
    return draining;
  }

  /** Starts a drain, from any thread. The future completes when no connection is left. */
  CompletableFuture<Void> drain() {
    loop.execute(() -> {
      draining = true;
      checkDrained();
      // By then a connection that was made for one call has ended by itself.
      var _ = loop.schedule(this::askToLeave, TICK_MILLIS, MILLISECONDS);
    });
    return drained;
  }

  /** Closes every connection, from any thread. */
  void closeAll() {
    loop.execute(() -> {
      List.copyOf(arrivals)
          .forEach(arrival -> arrival.evict(Reason.DRAINING, "the front end has shut down"));
      List.copyOf(splices).forEach(Splice::abort);
      drained.complete(null);
    });
  }

  void tick(long now) {
    List.copyOf(arrivals).forEach(arrival -> arrival.tick(now));
    List.copyOf(splices).forEach(splice -> splice.tick(now));
    spares.tick(now);
    if (askingToLeave) {
      askToLeave();
    }
  }

  private void askToLeave() {
    askingToLeave = true;
    List.copyOf(arrivals).forEach(Arrival::closeIfSilent);
    List.copyOf(splices).forEach(Splice::askToLeave);
  }

  private void makeRoom() {
    // Refusing the newest instead would let idle sockets lock honest clients out.
    while (arrivals.size() > maxPending || pendingBytes > maxPendingBytes) {
      arrivals.iterator().next().evict(Reason.OVERLOADED, "too many connections are pending");
    }
  }

  private void checkDrained() {
    if (draining && arrivals.isEmpty() && splices.isEmpty()) {
      drained.complete(null);
    }
  }
}
