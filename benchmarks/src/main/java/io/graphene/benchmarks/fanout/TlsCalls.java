package io.graphene.benchmarks.fanout;

import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.SharedLoops;
import io.graphene.internal.netty.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/** Echo calls over the JDK's mutual TLS 1.3, between processes that share a folder of keys. */
final class TlsCalls implements Controller.Lane {
  private final EventLoop loop = SharedLoops.acquire();
  private final SslContext context;
  private final InetSocketAddress server;

  TlsCalls(Path folder, int port) throws SSLException {
    // An engine with no host name cannot resume, nor check a name; the authority has one server.
    this.context =
        build(
            SslContextBuilder.forClient()
                .keyManager(file(folder, "client.crt"), file(folder, "client.key"))
                .endpointIdentificationAlgorithm(null),
            folder);
    this.server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** Starts a server, and returns its port. */
  static int serve(Path folder) throws SSLException {
    SslContext context =
        build(
            SslContextBuilder.forServer(file(folder, "server.crt"), file(folder, "server.key"))
                .clientAuth(ClientAuth.REQUIRE),
            folder);
    ChannelInitializer<Channel> echo =
        pipeline(
            context,
            (channel, body) ->
                channel.writeAndFlush(body.retain()).addListener(ChannelFutureListener.CLOSE),
            failure -> {});
    var bootstrap = Transport.server(Transport.newGroup("tls", 2, true)).childHandler(echo);
    Channel listener = Transport.bind(bootstrap, new Address(Instances.HOST, 0));
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  @Override
  public CompletableFuture<byte[]> call(byte[] body) {
    CompletableFuture<byte[]> response = new CompletableFuture<>();
    var connecting =
        Transport.client(loop)
            .handler(
                pipeline(
                    context,
                    (channel, echo) -> response.complete(ByteBufUtil.getBytes(echo)),
                    response::completeExceptionally))
            .connect(server);
    connecting.addListener(
        connected -> {
          if (connected.isSuccess()) {
            var unused = connecting.channel().writeAndFlush(Unpooled.wrappedBuffer(body));
          } else {
            response.completeExceptionally(connected.cause());
          }
        });
    return response;
  }

  private static ChannelInitializer<Channel> pipeline(
      SslContext context, BiConsumer<Channel, ByteBuf> received, Consumer<Throwable> failed) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel
            .pipeline()
            .addLast(
                context.newHandler(channel.alloc()),
                new FixedLengthFrameDecoder(Controller.TASK_BYTES),
                new SimpleChannelInboundHandler<ByteBuf>() {
                  @Override
                  protected void channelRead0(ChannelHandlerContext ignored, ByteBuf body) {
                    received.accept(channel, body);
                  }

                  @Override
                  public void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) {
                    failed.accept(cause);
                    var unused = channel.close();
                  }
                });
      }
    };
  }

  private static SslContext build(SslContextBuilder builder, Path folder) throws SSLException {
    return builder
        .sslProvider(SslProvider.JDK)
        .protocols("TLSv1.3")
        .trustManager(file(folder, "ca.crt"))
        .build();
  }

  private static File file(Path folder, String name) {
    return folder.resolve(name).toFile();
  }
}
