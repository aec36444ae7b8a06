package io.graphene.benchmarks.peers;

import static java.util.function.UnaryOperator.identity;

import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Echoes framed calls over TCP or TLS, with Graphene's event loop and socket options. */
final class FramedServer implements EchoServer {
  private final EventLoopGroup group = Transport.newGroup("peer-server", 1, true);
  private final AtomicLong connections = new AtomicLong();
  private final Workload workload;
  private final @Nullable Tls tls;
  private final @Nullable SslContext context;
  private final boolean signed;
  private final Channel listener;

  FramedServer(Workload workload, @Nullable Tls tls, boolean signed) {
    this.workload = workload;
    this.tls = tls;
    this.context = tls == null ? null : tls.serverContext(identity());
    this.signed = signed;
    ChannelInitializer<Channel> accept =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            connections.incrementAndGet();
            if (context != null) {
              channel.pipeline().addLast(context.newHandler(channel.alloc()));
            }
            channel.pipeline().addLast(new Echo());
          }
        };
    listener = Transport.bind(Transport.server(group).childHandler(accept), new Address(HOST, 0));
  }

  @Override
  public InetSocketAddress address() {
    return (InetSocketAddress) listener.localAddress();
  }

  @Override
  public EchoClient newClient(InetSocketAddress address) {
    return new FramedClient(address, workload, tls, signed);
  }

  @Override
  public Handshakes handshakes() {
    long full = tls == null ? 0 : tls.fullHandshakes();
    return new Handshakes(full, connections.get() - full);
  }

  @Override
  public void close() {
    Transport.shutDown(group);
    ReferenceCountUtil.release(context);
  }

  private final class Echo extends Framing {
    Echo() {
      super(signed ? Keys.server() : null);
    }

    @Override
    void received(ChannelHandlerContext channel, byte[] body) {
      ChannelFuture written = send(channel, body);
      if (!workload.keepsConnection()) {
        // The side that closes first keeps TIME_WAIT, and a client would run out of ports.
        written.addListener(ChannelFutureListener.CLOSE);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext channel, Throwable cause) {
      if (!(cause instanceof IOException)) {
        channel.fireExceptionCaught(cause);
      }
      var _ = channel.close();
    }
  }
}
