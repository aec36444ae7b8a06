package io.graphene.internal.netty;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.engine.InstanceConnection;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs one {@link InstanceEngine} on event loops of its own, over TCP. */
public final class TcpListener {
  /** The most connections that have yet to authenticate. Past it the oldest gives way. */
  public static final int MAX_PENDING = 10_000;

  private static final int MOST_HELD = Message.Sealed.MAX_FRAMES;
  private static final int EXPIRE_SECONDS = 30;

  /** How many connections are checked in a row, while calls wait. */
  private static final int TICK_BATCH = 128;

  private final InstanceEngine engine;
  private final EventLoopGroup group;
  private final Map<EventLoop, Loop> loops = new HashMap<>();
  private final int pendingPerLoop;
  private final long pendingBytesPerLoop;
  private final AtomicInteger open = new AtomicInteger();
  private final Channel listener;

  /**
   * Starts listening. Its threads keep the JVM alive until {@link #close}.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if the address cannot be had
   */
  public TcpListener(InstanceEngine engine, Address address, int threads, int maxPending) {
    this.engine = engine;
    this.group = Transport.newGroup("graphene-instance", threads, false);
    this.pendingPerLoop =
        (int) Math.max(1, Math.min(maxPending, Transport.spareSockets() / 3) / threads);
    this.pendingBytesPerLoop = Limits.STRANGERS_BYTES / threads;
    group.forEach(loop -> loops.put((EventLoop) loop, new Loop((EventLoop) loop)));
    ChannelInitializer<Channel> accept =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            requireNonNull(loops.get(channel.eventLoop())).accept(channel);
          }
        };
    try {
      listener = Transport.bind(Transport.server(group).childHandler(accept), address);
    } catch (GrapheneException e) {
      Transport.shutDown(group);
      throw e;
    }
    var unused =
        group.scheduleWithFixedDelay(
            () -> engine.sessions().expire(System.nanoTime()),
            EXPIRE_SECONDS,
            EXPIRE_SECONDS,
            SECONDS);
    unused =
        group.scheduleWithFixedDelay(this::restSessions, Limits.TICK, Limits.TICK, NANOSECONDS);
  }

  /** Returns the address that it listens on. */
  public InetSocketAddress address() {
    return (InetSocketAddress) listener.localAddress();
  }

  /** Returns its event loops, for a {@link UdpListener} to share. */
  public EventLoopGroup group() {
    return group;
  }

  /** Returns how many sockets are open. */
  public int openSockets() {
    return open.get();
  }

  /** Has every connection check its standing now, not at its next tick. */
  public void tickNow() {
    loops.values().forEach(loop -> loop.execute(loop::tick));
  }

  /** Stops listening, and tells every connection why it ends. */
  public void closeConnections(GrapheneException why) {
    listener.close().addListener(closed -> loops.values().forEach(loop -> loop.closeAll(why)));
  }

  /** Stops the threads, and with them any socket that is left. */
  public void close() {
    Transport.shutDown(group);
  }

  private void restSessions() {
    if (engine.sessions().restIdle(System.nanoTime())) {
      soon(group, this::restSessions);
    }
  }

  /** A scheduled task, unlike a plain one, waits until the loop has looked at its sockets. */
  private static void soon(EventLoopGroup loops, Runnable task) {
    if (!loops.isShuttingDown()) {
      var _ = loops.schedule(task, 1, NANOSECONDS);
    }
  }

  /** One event loop's connections. One timer serves them all. */
  private final class Loop extends LoopDriver {
    private final Set<Accepted> all = new HashSet<>();
    private final Set<Accepted> pending = new LinkedHashSet<>();
    private long pendingBytes;

    Loop(EventLoop loop) {
      super(loop);
      var _ = loop.scheduleWithFixedDelay(this::tick, Limits.TICK, Limits.TICK, NANOSECONDS);
    }

    void accept(Channel channel) {
      Accepted link = new Accepted();
      all.add(link);
      pending.add(link);
      open.incrementAndGet();
      channel.pipeline().addLast(link);
      makeRoom();
    }

    private void makeRoom() {
      // Refusing the newest instead would let idle sockets lock honest clients out.
      while (pending.size() > pendingPerLoop || pendingBytes > pendingBytesPerLoop) {
        Accepted oldest = pending.iterator().next();
        oldest.settle();
        oldest.connection.close(
            new GrapheneException(Reason.OVERLOADED, "too many handshakes are pending"));
        oldest.abort();
      }
    }

    void tick() {
      tickFrom(List.copyOf(all), 0);
    }

    private void tickFrom(List<Accepted> links, int first) {
      int end = Math.min(first + TICK_BATCH, links.size());
      links.subList(first, end).forEach(link -> link.connection.tick());
      if (end < links.size()) {
        soon(loop(), () -> tickFrom(links, end));
      }
    }

    void closeAll(GrapheneException why) {
      execute(() -> List.copyOf(all).forEach(link -> link.connection.close(why)));
    }

    private final class Accepted extends ChannelLink {
      final InstanceConnection connection = drive(engine.accept(Loop.this, this));
      private boolean settled;
      private long held;

      Accepted() {
        super(Loop.this, null);
      }

      @Override
      public void channelRead(ChannelHandlerContext context, Object message) {
        // What follows a refusal is thrown away.
        int kept = isClosed() ? 0 : ((ByteBuf) message).readableBytes();
        super.channelRead(context, message);
        if (settled) {
          return;
        }
        if (connection.isAuthenticated()) {
          settle();
        } else {
          // Whatever a read holds, the connection keeps one message of it at most.
          long more = Math.min(kept, MOST_HELD - held);
          held += more;
          pendingBytes += more;
          makeRoom();
        }
      }

      /** Stops counting it as pending. */
      void settle() {
        if (!settled) {
          settled = true;
          pending.remove(this);
          pendingBytes -= held;
        }
      }

      @Override
      public void channelInactive(ChannelHandlerContext context) {
        all.remove(this);
        settle();
        super.channelInactive(context);
        open.decrementAndGet();
      }
    }
  }
}
