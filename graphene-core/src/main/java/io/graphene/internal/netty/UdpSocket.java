package io.graphene.internal.netty;

import io.graphene.GrapheneException;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.wire.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.unix.Errors.NativeIoException;
import io.netty.channel.unix.SegmentedDatagramPacket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A UDP channel that sends runs of datagrams in one system call where the kernel can segment them.
 * Reads are on the channel's event loop, and each buffer is released here.
 */
public final class UdpSocket {
  private static final int MAX_SEGMENTS = 48;
  private static final int PORT_TRIES = 5;
  // Linux's EIO, EINVAL and EMSGSIZE.
  private static final Set<Integer> CANNOT_SEGMENT = Set.of(5, 22, 90);

  private final Channel channel;
  private final ChannelFuture ready;
  private volatile boolean segments = Transport.canSegment();

  /** Takes what arrives, on the socket's event loop. */
  public interface Receiver {
    /** Takes a datagram, whose bytes are valid only during this call. */
    void receive(Slice datagram, InetSocketAddress from);

    /** Says that all that was waiting has been read. */
    default void caughtUp() {}

    /** Takes the network's report of a failure, such as a closed port. Anyone can forge one. */
    default void failed(Throwable cause) {}
  }

  private UdpSocket(ChannelFuture ready) {
    this.channel = ready.channel();
    this.ready = ready;
  }

  /**
   * Listens on an address, and waits until it does. To answer from the local address that a peer
   * called, send to the very object that the receiver was given.
   *
   * @throws GrapheneException if the address cannot be had
   */
  public static UdpSocket bind(EventLoop loop, Address address, Receiver receiver) {
    return bind(loop, address, receiver, UdpAliases::machineAddresses);
  }

  static UdpSocket bind(
      EventLoop loop, Address address, Receiver receiver, Supplier<List<InetAddress>> machine) {
    Reads reads = new Reads(receiver);
    Channel bound = Transport.bind(Transport.datagrams(loop).handler(reads), address);
    if (((InetSocketAddress) bound.localAddress()).getAddress().isAnyLocalAddress()) {
      List<InetAddress> known = machine.get();
      loop.submit(() -> reads.aliases = new UdpAliases(bound, reads, known)).syncUninterruptibly();
    }
    return new UdpSocket(bound.newSucceededFuture());
  }

  /** Opens a socket that speaks with one address. Call it on the loop. It can send at once. */
  public static UdpSocket connect(EventLoop loop, InetSocketAddress peer, Receiver receiver) {
    ChannelFuture registered = Transport.datagrams(loop).handler(new Reads(receiver)).register();
    return new UdpSocket(registered.isSuccess() ? registered.channel().connect(peer) : registered);
  }

  /** Returns whether a failure is the network's word that nothing listens at the far end. */
  public static boolean isRefusal(Throwable cause) {
    return cause instanceof PortUnreachableException
        || Transport.describe(cause).contains("refused");
  }

  /**
   * Starts something that listens on one port for both TCP and UDP. If any port will do, it tries
   * again when the free TCP port is taken for UDP.
   */
  public static <T> T onBoth(Address address, Supplier<T> start) {
    for (int tries = address.port() == 0 ? PORT_TRIES : 1; ; tries--) {
      try {
        return start.get();
      } catch (GrapheneException taken) {
        if (tries == 1) {
          throw taken;
        }
      }
    }
  }

  /** Tells a device that cannot segment from one peer that cannot be reached. */
  private static boolean cannotSegment(@Nullable Throwable cause) {
    return cause instanceof NativeIoException failure
        && CANNOT_SEGMENT.contains(-failure.expectedErr());
  }

  /** Returns why the socket could not be opened, if it could not. */
  public @Nullable Throwable failure() {
    return ready.cause();
  }

  public Channel channel() {
    return channel;
  }

  public void close() {
    if (channel.isRegistered()) {
      var _ = channel.close();
    }
  }

  /** Returns a new way to send, for the use of one thread. */
  public Sender sender() {
    return new Sender();
  }

  /** Gathers datagrams of one size for one address. */
  public final class Sender {
    private @Nullable ByteBuf run;
    private @Nullable InetSocketAddress runTo;
    private Channel out = channel;
    private int segment;
    private boolean unflushed;

    /** Copies a datagram. Like the network, it drops one that finds the socket's queue full. */
    public void send(Slice datagram, InetSocketAddress to) {
      int length = datagram.length();
      Channel socket = to instanceof UdpAliases.Caller caller ? caller.socket() : channel;
      if (!socket.equals(out)) {
        flush();
        out = socket;
      }
      if (run != null && (length > segment || !to.equals(runTo))) {
        endRun();
      }
      if (run == null) {
        boolean bulk = segments && length == Packet.MAX;
        run = channel.alloc().ioBuffer(bulk ? MAX_SEGMENTS * length : length);
        runTo = to;
        segment = length;
      }
      run.writeBytes(datagram.array(), datagram.offset(), length);
      if (length != Packet.MAX || !segments || !run.isWritable(segment)) {
        boolean full = run.readableBytes() > segment;
        endRun();
        if (full) {
          // The peer can work on these while the next are sealed.
          flush();
        }
      }
    }

    /** Sends a datagram by itself. */
    public void sendNow(Slice datagram, InetSocketAddress to) {
      send(datagram, to);
      flush();
    }

    public void flush() {
      endRun();
      if (unflushed) {
        unflushed = false;
        out.flush();
      }
    }

    private void endRun() {
      ByteBuf bytes = run;
      run = null;
      if (bytes == null) {
        return;
      }
      if (!out.isActive() || !out.isWritable()) {
        bytes.release();
        return;
      }
      boolean segmented = bytes.readableBytes() > segment;
      unflushed = true;
      out.write(
              segmented
                  ? new SegmentedDatagramPacket(bytes, segment, runTo)
                  : new DatagramPacket(bytes, runTo))
          .addListener(written -> failed(written.cause(), segmented));
    }

    private void failed(@Nullable Throwable cause, boolean segmented) {
      if (segmented && cannotSegment(cause)) {
        segments = false;
      } else if (cause != null && channel.isActive()) {
        channel.pipeline().fireExceptionCaught(cause);
      }
    }
  }

  @ChannelHandler.Sharable
  private static final class Reads extends ChannelInboundHandlerAdapter {
    private static final ThreadLocal<byte[]> BYTES =
        ThreadLocal.withInitial(() -> new byte[1 << 16]);

    private final Receiver receiver;
    @Nullable UdpAliases aliases;

    Reads(Receiver receiver) {
      this.receiver = receiver;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      DatagramPacket packet = (DatagramPacket) message;
      Slice datagram = new Slice(BYTES.get(), 0, packet.content().readableBytes());
      InetSocketAddress from =
          aliases == null ? packet.sender() : aliases.caller(packet.sender(), packet.recipient());
      packet.content().readBytes(datagram.array(), 0, datagram.length());
      packet.release();
      receiver.receive(datagram, from);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      receiver.caughtUp();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (cause instanceof IOException) {
        receiver.failed(cause);
      } else {
        context.fireExceptionCaught(cause);
      }
    }
  }
}
