package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.management.UnixOperatingSystemMXBean;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Providers;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.internal.ThreadExecutorMap;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Netty's native transport where it loads, and NIO elsewhere, with Graphene's socket settings. */
public final class Transport {
  private static final boolean EPOLL = Providers.nativeAllowed() && loadEpoll();
  private static final WriteBufferWaterMark WATER_MARK =
      new WriteBufferWaterMark(64 * 1024, 128 * 1024);
  private static final RecvByteBufAllocator READS =
      new AdaptiveRecvByteBufAllocator(1024, 2048, 256 * 1024);

  // The kernel may grant less.
  private static final int UDP_BUFFER = 4 << 20;

  private Transport() {}

  /** Returns "epoll" or "nio". */
  public static String name() {
    return EPOLL ? "epoll" : "nio";
  }

  /** Returns the default count of event loops, which leaves cores for handshakes and handlers. */
  public static int defaultThreads() {
    return Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
  }

  /** Returns how many more sockets the process may open, less a tenth for its other needs. */
  public static long spareSockets() {
    long files =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount()
            : Integer.MAX_VALUE;
    return files - files / 10;
  }

  /** Returns new event loops. Their threads start when they are first used. */
  public static EventLoopGroup newGroup(String name, int threads, boolean daemon) {
    return new MultiThreadIoEventLoopGroup(
        threads,
        new DefaultThreadFactory(name, daemon),
        BriefPolling.around(EPOLL ? HalfOpenEpoll.newFactory() : NioIoHandler.newFactory()));
  }

  /** Returns a TCP socket that is not yet on any loop. */
  static Channel newSocket() {
    return EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
  }

  /** Returns a bootstrap for outgoing connections, whose owner must time them out. */
  public static Bootstrap client(EventLoopGroup group) {
    return client(group, Transport::newSocket);
  }

  static Bootstrap client(EventLoopGroup group, ChannelFactory<Channel> factory) {
    return new Bootstrap()
        .group(group)
        .channelFactory(factory)
        .disableResolver()
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
        .option(ChannelOption.WRITE_BUFFER_WATER_MARK, WATER_MARK)
        .option(ChannelOption.RECVBUF_ALLOCATOR, READS);
  }

  /** Returns a bootstrap for a listener. */
  public static ServerBootstrap server(EventLoopGroup group) {
    ChannelFactory<ServerChannel> factory =
        EPOLL ? EpollServerSocketChannel::new : NioServerSocketChannel::new;
    return new ServerBootstrap()
        .group(group)
        .channelFactory(factory)
        .option(ChannelOption.SO_REUSEADDR, true)
        .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WATER_MARK)
        .childOption(ChannelOption.RECVBUF_ALLOCATOR, READS);
  }

  /** Returns a bootstrap for a UDP socket, which takes runs of datagrams whole where it can. */
  public static Bootstrap datagrams(EventLoop loop) {
    ChannelFactory<Channel> factory = EPOLL ? EpollDatagramChannel::new : NioDatagramChannel::new;
    Bootstrap bootstrap =
        new Bootstrap()
            .group(loop)
            .channelFactory(factory)
            .option(ChannelOption.SO_RCVBUF, UDP_BUFFER)
            .option(ChannelOption.SO_SNDBUF, UDP_BUFFER)
            .option(
                ChannelOption.WRITE_BUFFER_WATER_MARK,
                new WriteBufferWaterMark(UDP_BUFFER / 2, UDP_BUFFER))
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new FixedRecvByteBufAllocator(1 << 16).maxMessagesPerRead(16));
    return canSegment() ? bootstrap.option(EpollChannelOption.UDP_GRO, true) : bootstrap;
  }

  /** Returns whether the kernel can cut one write into many datagrams. */
  public static boolean canSegment() {
    return EPOLL && EpollDatagramChannel.isSegmentedDatagramPacketSupported();
  }

  /**
   * Starts listening, and waits until it does.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if the address cannot be had
   */
  public static Channel bind(AbstractBootstrap<?, ?> bootstrap, Address address) {
    InetSocketAddress socket = new InetSocketAddress(address.host(), address.port());
    if (socket.isUnresolved()) {
      throw cannotListen(address, "its host name does not resolve", null);
    }
    ChannelFuture bound = bootstrap.bind(socket).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw cannotListen(address, describe(bound.cause()), bound.cause());
    }
    return bound.channel();
  }

  /** Returns the system's own words for a socket's failure, in lower case. */
  public static String describe(Throwable failure) {
    Throwable root = failure.getCause() == null ? failure : failure.getCause();
    String message = Objects.requireNonNullElse(root.getMessage(), "the connection was closed");
    // The native transport puts the name of the system call first.
    return message.substring(message.lastIndexOf(':') + 1).strip().toLowerCase(Locale.ROOT);
  }

  /** Returns whether this thread is an event loop, of any library, and so must not wait. */
  public static boolean onEventLoop() {
    return ThreadExecutorMap.currentExecutor() instanceof EventLoop;
  }

  /** Stops event loops, and waits a moment for that unless this thread is one. */
  public static void shutDown(EventLoopGroup group) {
    var stopped = group.shutdownGracefully(0, 2, SECONDS);
    if (!onEventLoop()) {
      stopped.awaitUninterruptibly(3, SECONDS);
    }
  }

  private static boolean loadEpoll() {
    if (!Epoll.isAvailable()) {
      Providers.didNotLoad("sockets", Epoll.unavailabilityCause());
    }
    return Epoll.isAvailable();
  }

  private static GrapheneException cannotListen(
      Address address, String why, @Nullable Throwable cause) {
    return new GrapheneException(
        Reason.BAD_CONFIGURATION,
        "cannot listen on " + address + ": " + why + "; choose another address or port",
        cause);
  }
}
