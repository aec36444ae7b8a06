package io.graphene.cfe.internal.tcp;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.cfe.internal.pool.Pool;
import io.graphene.cfe.internal.pool.Tally;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Listens for clients, and relays each to an instance, on event loops of its own. */
public final class TcpRelay {

  /** Where to listen, with how many event loops, and for how many connections. */
  public record Settings(Address address, int threads, Bounds bounds) {}

  private final EventLoopGroup group;
  private final Map<EventLoop, RelayLoop> loops = new HashMap<>();
  private final Channel listener;
  private final InetSocketAddress address;
  private volatile @Nullable CompletableFuture<Void> drained;

  /**
   * Starts listening. Its threads keep the JVM alive until {@link #close}.
   *
   * @throws GrapheneException if the address cannot be had
   */
  public TcpRelay(Pool pool, Tally tally, Settings settings) {
    this.group = Transport.newGroup("graphene-cfe", settings.threads(), false);
    group.forEach(loop ->
        loops.put((EventLoop) loop, new RelayLoop((EventLoop) loop, pool, tally, settings)));
    ServerBootstrap bootstrap =
        Transport.server(group)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childOption(ChannelOption.AUTO_CLOSE, false)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    requireNonNull(loops.get(channel.eventLoop())).accept(channel);
                  }
                });
    try {
      this.listener = Transport.bind(bootstrap, settings.address());
    } catch (GrapheneException e) {
      Transport.shutDown(group);
      throw e;
    }
    this.address = (InetSocketAddress) listener.localAddress();
  }

  /** Returns the address that it listens on. */
  public InetSocketAddress address() {
    return address;
  }

  /** Returns one of its event loops, for the UDP relay to share. */
  public EventLoop loop() {
    return group.next();
  }

  /** Returns whether a drain has begun. */
  public boolean isDraining() {
    return drained != null;
  }

  /** Frees the port and asks clients to leave. The future completes when they all have. */
  public synchronized CompletableFuture<Void> drain() {
    CompletableFuture<Void> all = drained;
    if (all == null) {
      listener.close().awaitUninterruptibly();
      all =
          CompletableFuture.allOf(
              loops.values().stream().map(RelayLoop::drain).toArray(CompletableFuture<?>[]::new));
      drained = all;
    }
    return all.copy();
  }

  /** Closes the connections that are left, and stops the threads. */
  public void close() {
    loops.values().forEach(RelayLoop::closeAll);
    Transport.shutDown(group);
  }
}
