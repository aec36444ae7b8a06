package io.graphene.benchmarks.peers;

import static java.util.function.UnaryOperator.identity;

import io.graphene.internal.netty.SharedLoops;
import io.graphene.internal.netty.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Calls a {@link FramedServer}, from the event loop that a Graphene client would use. */
final class FramedClient implements EchoClient {
  private final EventLoop loop = SharedLoops.acquire();
  private final Bootstrap bootstrap = Transport.client(loop);
  private final InetSocketAddress address;
  private final Workload workload;
  private final @Nullable Tls tls;
  private final @Nullable SslContext context;
  private final boolean signed;
  private @Nullable Connection current;

  FramedClient(InetSocketAddress address, Workload workload, @Nullable Tls tls, boolean signed) {
    this.address = address;
    this.workload = workload;
    this.tls = tls;
    this.context = tls == null ? null : tls.clientContext(identity());
    this.signed = signed;
  }

  @Override
  public CompletableFuture<byte[]> call(byte[] body) {
    CompletableFuture<byte[]> response = new CompletableFuture<>();
    if (loop.inEventLoop()) {
      connection().call(body, response);
    } else {
      loop.execute(() -> connection().call(body, response));
    }
    return response;
  }

  @Override
  public void close() {
    loop.submit(
            () -> {
              if (current != null && current.channel != null) {
                var _ = current.channel.close();
              }
            })
        .syncUninterruptibly();
    ReferenceCountUtil.release(context);
    SharedLoops.release();
  }

  private Connection connection() {
    if (current != null && workload.keepsConnection()) {
      return current;
    }
    Connection fresh = new Connection();
    current = fresh;
    bootstrap
        .handler(fresh)
        .connect(address)
        .addListener(connected -> {
          if (!connected.isSuccess()) {
            fresh.fail(connected.cause());
          }
        });
    return fresh;
  }

  private final class Connection extends Framing {
    private final Queue<CompletableFuture<byte[]>> responses = new ArrayDeque<>();
    private final List<byte[]> unsent = new ArrayList<>();
    private @Nullable ChannelHandlerContext channel;
    private @Nullable SslHandler ssl;
    private @Nullable Throwable failure;

    Connection() {
      super(signed ? Keys.client() : null);
    }

    void call(byte[] body, CompletableFuture<byte[]> response) {
      responses.add(response);
      if (failure != null) {
        fail(failure);
      } else if (channel == null) {
        unsent.add(body);
      } else {
        var _ = send(channel, body);
      }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
      if (context != null) {
        // Sessions are cached by address, so an engine with none cannot resume.
        ssl =
            workload == Workload.FIRST
                ? context.newHandler(added.alloc())
                : context.newHandler(added.alloc(), EchoServer.HOST, address.getPort());
        added.pipeline().addFirst(ssl);
      }
    }

    @Override
    public void channelActive(ChannelHandlerContext active) {
      channel = active;
      for (byte[] body : unsent) {
        var _ = send(active, body);
      }
      unsent.clear();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ignored, Object event) {
      if (event instanceof SslHandshakeCompletionEvent handshake && tls != null && ssl != null) {
        if (handshake.isSuccess()) {
          tls.check(ssl.engine().getSession());
        } else {
          fail(handshake.cause());
        }
      }
    }

    @Override
    void received(ChannelHandlerContext ignored, byte[] body) {
      responses.remove().complete(body);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ignored) {
      // An exception for each connection would be timed, so one is made only for a call.
      if (!responses.isEmpty() || workload.keepsConnection()) {
        fail(new IOException("the server closed the connection"));
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext failed, Throwable cause) {
      fail(cause);
      var _ = failed.close();
    }

    private void fail(Throwable cause) {
      failure = cause;
      while (!responses.isEmpty()) {
        responses.remove().completeExceptionally(cause);
      }
    }
  }
}
