package io.graphene.client.internal.stream;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Joins a plaintext socket to a stream, on the loop that they share. Each side's clean end becomes
 * the other's, and so does each side's failure.
 *
 * <p>The socket has a linger time of zero until the stream has ended cleanly. So whatever else
 * closes it, even the death of this process, sends a TCP reset.
 */
public final class Splice extends ChannelInboundHandlerAdapter implements PipeUser {
  private static final Refusal LOST =
      new Refusal(Reason.CONNECTION_LOST, "the connection at the tunnel's far end was reset");

  /** How long one side gets to take the last bytes from another that has gone. */
  private static final int LAST_BYTES_SECONDS = 5;

  // When its peer hangs up, epoll empties a socket whether or not there is room. This bounds that.
  private static final int RECEIVE_BUFFER = 256 * 1024;

  private static final RecvByteBufAllocator READS =
      new AdaptiveRecvByteBufAllocator(1024, 16 * 1024, 64 * 1024);

  private final DuplexChannel socket;
  private final Pipe pipe;
  private final CompletableFuture<Void> socketClosed = new CompletableFuture<>();
  private boolean passQueued;
  private boolean inputEnded;
  private boolean outputEnding;
  private boolean outputEnded;
  private boolean socketFailed;
  private boolean timed;
  private boolean clean;

  private Splice(DuplexChannel socket, Pipe pipe) {
    this.socket = socket;
    this.pipe = pipe;
  }

  /** Gives a bootstrap's {@code option} or {@code childOption} what a spliced socket needs. */
  @SuppressWarnings("unchecked") // Each value is of its option's type.
  public static void configure(BiConsumer<ChannelOption<Object>, Object> bootstrap) {
    BiConsumer<ChannelOption<?>, Object> set =
        (option, value) -> bootstrap.accept((ChannelOption<Object>) option, value);
    set.accept(ChannelOption.SO_LINGER, 0);
    set.accept(ChannelOption.SO_KEEPALIVE, true);
    set.accept(ChannelOption.SO_RCVBUF, RECEIVE_BUFFER);
    set.accept(ChannelOption.RECVBUF_ALLOCATOR, READS);
    set.accept(ChannelOption.ALLOW_HALF_CLOSURE, true);
    // A failed write must not lose what the socket had already received.
    set.accept(ChannelOption.AUTO_CLOSE, false);
  }

  /** Closes a configured socket with no reset. */
  public static void closeCleanly(Channel socket) {
    if (socket.isOpen()) {
      socket.config().setOption(ChannelOption.SO_LINGER, -1);
      var _ = socket.close();
    }
  }

  /** Joins a configured socket that has read nothing yet. Call it on the loop. */
  public static Splice join(Channel socket, Pipe pipe) {
    Splice splice = new Splice((DuplexChannel) socket, pipe);
    socket.pipeline().addLast(splice);
    pipe.serve(splice);
    return splice;
  }

  /** Returns a future that completes when both the socket and the stream are over. */
  public CompletableFuture<Void> over() {
    return CompletableFuture.allOf(socketClosed, pipe.over());
  }

  /** Resets both sides now. Call it on the loop. */
  public void abort(Refusal why) {
    pipe.reset(why);
    var _ = socket.close();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (pipe.write((ByteBuf) message) && !pipe.hasRoom()) {
      socket.config().setAutoRead(false);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (socket.isWritable() && pipe.available() > 0) {
      changed();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      if (!socketFailed) {
        pipe.end();
      }
      changed();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!socketFailed) {
      socketFailed = true;
      afterLastBytes(() -> abort(LOST));
      changed();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (!clean) {
      pipe.resetWhenSent(LOST);
      afterLastBytes(() -> abort(LOST));
    }
    socketClosed.complete(null);
  }

  @Override
  public boolean offer(Slice bytes) {
    if (socketFailed) {
      return true;
    }
    if (!socket.isWritable()) {
      return false;
    }
    write(PipeUser.copy(bytes, socket.alloc()));
    changed();
    return true;
  }

  // As a task, one pass and one flush serve all that the connection's current read has brought.
  @Override
  public void changed() {
    if (!passQueued) {
      passQueued = true;
      pipe.loop().execute(this::pass);
    }
  }

  private void pass() {
    passQueued = false;
    if (!socket.isOpen()) {
      return;
    }
    if (pipe.hasRoom()) {
      socket.config().setAutoRead(true);
    }
    if (socketFailed) {
      if (inputEnded) {
        var _ = socket.close();
      }
      return;
    }
    for (ByteBuf bytes; socket.isWritable() && (bytes = pipe.poll()) != null; ) {
      write(bytes);
    }
    GrapheneException cut = pipe.cut();
    if (cut != null) {
      afterLastBytes(() -> abort(Refusal.of(cut)));
    }
    if (!outputEnding && pipe.available() == 0 && (cut != null || pipe.hasPeerEnded())) {
      outputEnding = true;
      socket.write(Unpooled.EMPTY_BUFFER).addListener(written -> endOutput(written.isSuccess()));
    }
    socket.flush();
    closeIfDone();
  }

  private void write(ByteBuf bytes) {
    var _ = socket.write(bytes, socket.voidPromise());
    if (!socket.isWritable()) {
      socket.flush();
    }
  }

  private void endOutput(boolean written) {
    outputEnded = written;
    if (written && !inputEnded && pipe.cut() == null) {
      var _ = socket.shutdownOutput();
    }
    closeIfDone();
  }

  private void closeIfDone() {
    if (!outputEnded || socketFailed) {
      return;
    }
    if (pipe.cut() != null) {
      var _ = socket.close();
    } else if (inputEnded) {
      finish();
    } else if (pipe.failure() != null) {
      // The peer has closed. Closing over unread input would reset away the peer's last bytes.
      afterLastBytes(this::finish);
    }
  }

  private void finish() {
    clean = true;
    closeCleanly(socket);
  }

  /** Sets the one deadline for whatever is left. */
  private void afterLastBytes(Runnable action) {
    if (!timed && !(socketClosed.isDone() && pipe.over().isDone())) {
      timed = true;
      var timer = pipe.loop().schedule(action, LAST_BYTES_SECONDS, SECONDS);
      var _ = over().thenRun(() -> timer.cancel(false));
    }
  }
}
