package io.graphene.client.internal.stream;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.netty.GrapheneChannel;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A {@link Pipe} as a Netty channel. A write completes once it is in the pipe's send buffer. */
public final class StreamChannel extends AbstractChannel
    implements GrapheneChannel, Opening.Holder {
  private static final ChannelMetadata METADATA = new ChannelMetadata(false);
  private static final SocketAddress HERE = new InetSocketAddress(0);

  private final Pipe pipe;
  private final Opening opening;
  private final Config config = new Config(this);
  private volatile boolean open = true;
  private volatile boolean inputShut;
  private volatile boolean outputShut;
  private boolean readRequested;
  private boolean passQueued;
  private boolean readIncomplete;

  private StreamChannel(Pipe pipe, Opening opening) {
    super(null);
    this.pipe = pipe;
    this.opening = opening;
  }

  /** Makes a pipe's channel, on any thread. The future completes once the channel is active. */
  public static CompletableFuture<GrapheneChannel> start(
      Pipe pipe, Opening opening, ChannelHandler handler) {
    return CompletableFuture.supplyAsync(
        () -> {
          StreamChannel channel = new StreamChannel(pipe, opening);
          try {
            channel.pipeline().addLast(handler);
          } catch (RuntimeException e) {
            pipe.reset(new Refusal(Reason.HANDLER_FAILED, "the channel's handler was refused"));
            throw e;
          }
          var _ = pipe.loop().register(channel);
          pipe.serve(channel.new Reader());
          channel.queuePass();
          return channel;
        },
        pipe.loop());
  }

  @Override
  public Opening opening() {
    return opening;
  }

  @Override
  public void reset(String message) {
    var _ =
        onLoop(
            newPromise(),
            () -> {
              pipe.reset(new Refusal(Reason.CANCELLED, message));
              unsafe().close(voidPromise());
            });
  }

  @Override
  public ChannelConfig config() {
    return config;
  }

  @Override
  public ChannelMetadata metadata() {
    return METADATA;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public boolean isActive() {
    return open;
  }

  @Override
  public boolean isInputShutdown() {
    return inputShut || !open;
  }

  @Override
  public boolean isOutputShutdown() {
    return outputShut || !open;
  }

  @Override
  public boolean isShutdown() {
    return isInputShutdown() && isOutputShutdown();
  }

  @Override
  public ChannelFuture shutdownInput() {
    return shutdownInput(newPromise());
  }

  @Override
  public ChannelFuture shutdownInput(ChannelPromise promise) {
    return onLoop(promise, this::endInput);
  }

  @Override
  public ChannelFuture shutdownOutput() {
    return shutdownOutput(newPromise());
  }

  @Override
  public ChannelFuture shutdownOutput(ChannelPromise promise) {
    return onLoop(promise, this::endOutput);
  }

  @Override
  public ChannelFuture shutdown() {
    return shutdown(newPromise());
  }

  @Override
  public ChannelFuture shutdown(ChannelPromise promise) {
    var _ = shutdownOutput();
    return shutdownInput(promise);
  }

  @Override
  protected AbstractUnsafe newUnsafe() {
    return new AbstractUnsafe() {
      @Override
      public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
        safeSetFailure(promise, new AlreadyConnectedException());
      }

      @Override
      public void close(ChannelPromise promise) {
        endOutput();
        super.close(promise);
      }
    };
  }

  @Override
  protected boolean isCompatible(EventLoop loop) {
    return loop.equals(pipe.loop());
  }

  @Override
  protected SocketAddress localAddress0() {
    return HERE;
  }

  @Override
  protected SocketAddress remoteAddress0() {
    return InetSocketAddress.createUnresolved(peer().name(), 0);
  }

  @Override
  protected void doBind(SocketAddress address) {
    throw new AlreadyConnectedException();
  }

  @Override
  protected void doDisconnect() {
    doClose();
  }

  @Override
  protected void doClose() {
    open = false;
    pipe.close();
  }

  @Override
  protected void doBeginRead() {
    readRequested = true;
    if (pipe.available() > 0) {
      queuePass();
    }
  }

  @Override
  protected Object filterOutboundMessage(Object message) throws IOException {
    if (outputShut) {
      throw Pipe.broken(null);
    }
    if (!(message instanceof ByteBuf)) {
      throw new UnsupportedOperationException(
          "a stream carries ByteBufs, not " + message.getClass().getSimpleName());
    }
    return message;
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer writes) {
    while (writes.current() instanceof ByteBuf bytes && (outputShut || pipe.hasRoom())) {
      // A copy, since its writer may reuse the memory as soon as the write has completed.
      if (pipe.write(bytes.copy())) {
        writes.remove();
      } else {
        writes.remove(Pipe.broken(pipe.failure()));
      }
    }
  }

  /** Moves every write into the pipe ahead of the end, which would otherwise cut them off. */
  private void endOutput() {
    ChannelOutboundBuffer writes = unsafe().outboundBuffer();
    if (!outputShut && writes != null) {
      outputShut = true;
      writes.addFlush();
      doWrite(writes);
      pipe.end();
    }
  }

  private void endInput() {
    inputShut = true;
    pipe.discardInput();
  }

  private ChannelFuture onLoop(ChannelPromise promise, Runnable action) {
    Runnable task =
        () -> {
          action.run();
          promise.trySuccess();
        };
    if (pipe.loop().inEventLoop()) {
      task.run();
    } else {
      pipe.loop().execute(task);
    }
    return promise;
  }

  private boolean wantsBytes() {
    return open && (config.isAutoRead() || readRequested);
  }

  private void fireRead(ByteBuf bytes) {
    readRequested = false;
    readIncomplete = true;
    pipeline().fireChannelRead(bytes);
  }

  // As a task, one pass serves all that the connection's current read has brought.
  private void queuePass() {
    if (!passQueued) {
      passQueued = true;
      pipe.loop().execute(this::pass);
    }
  }

  /** Brings the channel up to date with the pipe: writes, then reads, then the end. */
  private void pass() {
    passQueued = false;
    ChannelOutboundBuffer writes = unsafe().outboundBuffer();
    if (writes != null && !writes.isEmpty()) {
      doWrite(writes);
    }
    for (ByteBuf bytes; wantsBytes() && (bytes = pipe.poll()) != null; ) {
      fireRead(bytes);
    }
    if (readIncomplete) {
      readIncomplete = false;
      pipeline().fireChannelReadComplete();
    }
    if (open && pipe.available() == 0) {
      reportEnd();
    }
  }

  private void reportEnd() {
    if (pipe.hasPeerEnded() && !inputShut && config.halfClosure) {
      inputShut = true;
      pipeline()
          .fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE)
          .fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
    }
    GrapheneException cut = pipe.cut();
    if (cut != null && open) {
      pipeline().fireExceptionCaught(Pipe.broken(cut));
    }
    if (pipe.over().isDone() || (pipe.hasPeerEnded() && !config.halfClosure)) {
      unsafe().close(voidPromise());
    }
  }

  private final class Reader implements PipeUser {
    @Override
    public void changed() {
      if (open) {
        queuePass();
      }
    }

    @Override
    public boolean offer(Slice bytes) {
      if (!wantsBytes()) {
        return false;
      }
      queuePass();
      fireRead(PipeUser.copy(bytes, alloc()));
      return true;
    }
  }

  private static final class Config extends DefaultChannelConfig {
    volatile boolean halfClosure;

    Config(StreamChannel channel) {
      super(channel);
    }

    @Override
    protected void autoReadCleared() {
      StreamChannel stream = (StreamChannel) channel;
      var _ = stream.onLoop(stream.newPromise(), () -> stream.readRequested = false);
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
      return getOptions(super.getOptions(), ChannelOption.ALLOW_HALF_CLOSURE);
    }

    @Override
    @SuppressWarnings("unchecked") // That option's type is Boolean.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
      return option.equals(ChannelOption.ALLOW_HALF_CLOSURE)
          ? (T) Boolean.valueOf(halfClosure)
          : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
      if (option.equals(ChannelOption.ALLOW_HALF_CLOSURE)) {
        halfClosure = (Boolean) value;
        return true;
      }
      return super.setOption(option, value);
    }
  }
}
