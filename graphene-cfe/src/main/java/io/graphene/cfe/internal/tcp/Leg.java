package io.graphene.cfe.internal.tcp;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.log.ThrottledLog;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * One socket of a relayed connection. Its two directions end separately, and it closes only when
 * both have: closing with bytes unread would reset the connection, and could destroy the peer's
 * last words. Everything here runs on the channel's event loop.
 */
final class Leg extends ChannelInboundHandlerAdapter {
  private static final ThrottledLog FAULTS = new ThrottledLog(Leg.class);

  /** Whoever a leg reports to at the moment. */
  interface Owner {
    /** Takes bytes, and with them the duty to release them. */
    void read(Leg leg, ByteBuf bytes);

    /** Hears that no more bytes are waiting for now. */
    default void readComplete(Leg leg) {}

    /** Hears that the leg takes writes again, if only to discard them. */
    default void writable(Leg leg) {}

    /** Hears, once, that nothing more will be read. */
    void inputEnded(Leg leg);

    /** Hears that the socket has closed. */
    default void closed(Leg leg) {}
  }

  private enum Output {
    OPEN,
    FINISHING,
    ENDED
  }

  private Owner owner;
  private @Nullable Channel channel;
  private Output output = Output.OPEN;
  private boolean inputEnded;

  Leg(Owner owner) {
    this.owner = owner;
  }

  /** Closes a channel, even one that never got a socket. */
  static void close(Channel channel) {
    if (channel.isRegistered()) {
      var _ = channel.close();
    }
  }

  void handOver(Owner next) {
    owner = next;
  }

  Channel channel() {
    return requireNonNull(channel);
  }

  boolean hasInputEnded() {
    return inputEnded;
  }

  /** Returns whether all that was written has left, or never will. */
  boolean hasOutputEnded() {
    return output == Output.ENDED;
  }

  /** Returns whether what is written can still arrive. */
  boolean takesOutput() {
    return output == Output.OPEN;
  }

  /** Returns whether the writer should pause until {@link Owner#writable}. */
  boolean isFull() {
    return takesOutput() && !channel().isWritable();
  }

  void setReading(boolean reading) {
    channel().config().setAutoRead(reading);
  }

  /** Queues bytes, or discards them if the output has ended, and releases them either way. */
  void write(ByteBuf bytes) {
    if (takesOutput()) {
      var _ = channel().write(bytes, channel().voidPromise());
    } else {
      bytes.release();
    }
  }

  void flush() {
    channel().flush();
  }

  /** Ends the output once all that is queued has left. */
  void finish() {
    if (output == Output.OPEN) {
      output = Output.FINISHING;
      channel().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> endOutput());
    }
  }

  /** Closes the socket now, whatever is queued. */
  void abort() {
    output = Output.ENDED;
    if (channel != null) {
      close(channel);
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    channel = context.channel();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    owner.read(this, (ByteBuf) message);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    owner.readComplete(this);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (!isFull()) {
      owner.writable(this);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      endInput();
    } else if (event instanceof ChannelOutputShutdownEvent) {
      // After a write has failed, what the peer said before it went is still there to be read.
      output = Output.ENDED;
      owner.writable(this);
      closeIfDone();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    output = Output.ENDED;
    endInput();
    owner.writable(this);
    owner.closed(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    // The transport follows a failed read or write with the end of that direction.
    if (!(cause instanceof IOException)) {
      FAULTS.log(Level.ERROR, () -> "a relayed connection hit a fault", cause);
      abort();
    }
  }

  private void endInput() {
    if (!inputEnded) {
      inputEnded = true;
      owner.inputEnded(this);
      closeIfDone();
    }
  }

  private void endOutput() {
    boolean tell = output == Output.FINISHING && !inputEnded;
    output = Output.ENDED;
    if (tell) {
      var _ = ((DuplexChannel) channel()).shutdownOutput();
    }
    closeIfDone();
  }

  private void closeIfDone() {
    if (inputEnded && output == Output.ENDED) {
      close(channel());
    }
  }
}
