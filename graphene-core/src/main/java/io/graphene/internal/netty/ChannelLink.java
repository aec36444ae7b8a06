package io.graphene.internal.netty;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.Connection;
import io.graphene.internal.mux.Link;
import io.graphene.internal.wire.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Joins one channel to one {@link Connection}. Everything here runs on the channel's event loop. It
 * releases each buffer that it reads, and the channel releases each that it writes.
 */
class ChannelLink extends ChannelInboundHandlerAdapter implements Link {
  private static final int LINGER_SECONDS = 10;

  // Each full record leaves by itself, so that the peer opens it while the next is being sealed.
  private static final WriteBufferWaterMark ONE_RECORD =
      new WriteBufferWaterMark(30 * 1024, 60 * 1024);

  private final LoopDriver driver;
  private final Runnable flush = this::flush;
  private final @Nullable Address dialled;
  private @Nullable Connection connection;
  private @Nullable Channel channel;
  private @Nullable ChannelFuture lastWrite;
  private boolean flushRequested;
  private boolean reading;
  private boolean closed;

  ChannelLink(LoopDriver driver, @Nullable Address dialled) {
    this.driver = driver;
    this.dialled = dialled;
  }

  final <C extends Connection> C drive(C driven) {
    connection = driven;
    return driven;
  }

  /** Returns whether the engine has let go of this link. */
  final boolean isClosed() {
    return closed;
  }

  @Override
  public final void send(Slice message) {
    Channel open = requireNonNull(channel);
    ByteBuf buffer = open.alloc().ioBuffer(message.length());
    lastWrite = open.write(buffer.writeBytes(message.array(), message.offset(), message.length()));
  }

  @Override
  public final boolean isWritable() {
    return channel != null && channel.isWritable();
  }

  @Override
  public final void requestFlush() {
    // As a task, it runs after all the work that is waiting, which can then share its records.
    if (!flushRequested) {
      flushRequested = true;
      if (!reading) {
        driver.execute(flush);
      }
    }
  }

  @Override
  public final void close() {
    Channel open = channel;
    if (open == null || lastWrite == null || !open.isActive()) {
      abort();
      return;
    }
    closed = true;
    open.flush();
    // Closing outright would reset the connection if more arrives, and could destroy our last
    // words.
    lastWrite.addListener(written -> {
      var _ = ((DuplexChannel) open).shutdownOutput();
    });
    var timeout = driver.loop().schedule(this::abort, LINGER_SECONDS, SECONDS);
    open.closeFuture().addListener(gone -> timeout.cancel(false));
  }

  @Override
  public final void abort() {
    closed = true;
    if (channel != null) {
      hangUp(channel);
    }
  }

  /** Closes the socket, which has nothing more to carry. */
  void hangUp(Channel socket) {
    var _ = socket.close();
  }

  @Override
  public final boolean isLocal() {
    return channel != null
        && channel.remoteAddress() instanceof InetSocketAddress peer
        && peer.getAddress().isLoopbackAddress();
  }

  @Override
  public final String remote() {
    if (dialled != null) {
      return dialled.toString();
    }
    return channel != null && channel.remoteAddress() instanceof InetSocketAddress address
        ? Address.of(address).toString()
        : "an unknown address";
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
    channel.config().setWriteBufferWaterMark(ONE_RECORD);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    boolean queued = flushRequested;
    reading = true;
    try {
      connection().receive(bytes.nioBuffer());
    } finally {
      reading = false;
      bytes.release();
      // Queued behind the answers that this read caused, so that they share an ACK's write.
      if (flushRequested && !queued) {
        driver.execute(flush);
      }
    }
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    if (isWritable()) {
      requestFlush();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    connection().lost(Reason.CONNECTION_LOST, "the connection was cut");
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof IOException) {
      connection().lost(Reason.CONNECTION_LOST, Transport.describe(cause));
    } else {
      connection().close(Failures.typed(cause));
    }
    abort();
  }

  final Connection connection() {
    return requireNonNull(connection);
  }

  void flush() {
    flushRequested = false;
    connection().flush();
    if (channel != null && !closed) {
      channel.flush();
    }
  }
}
