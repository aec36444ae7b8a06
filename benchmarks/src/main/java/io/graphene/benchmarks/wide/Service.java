package io.graphene.benchmarks.wide;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.ConnectionPolicy;
import io.graphene.DatagramFlow;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.cfe.FrontEnd;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.time.Duration;

/** One instance that echoes through every interface, with a front end before it. */
final class Service implements AutoCloseable {
  static final String ASYNC = "async";
  static final String BLOCKING = "blocking";
  static final String STREAM = "stream";
  static final String DATAGRAMS = "datagrams";

  private final Ends ends;
  private final TrustAnchor pins;
  private final EventLoopGroup targetLoop = Transport.newGroup("echo-target", 1, true);
  private final GrapheneServer server;

  Service(Suite suite) {
    ends = Ends.generate(suite);
    pins = ends.pins();
    Channel target =
        Transport.bind(
            Transport.server(targetLoop).childHandler(new Echo()), new Address(EchoServer.HOST, 0));
    server =
        ends.server()
            .udp()
            .permitUnsigned()
            .handleAsync(ASYNC, request -> completedFuture(Response.of(request.body())))
            .handle(BLOCKING, request -> Response.of(request.body()))
            .handleStream(STREAM, stream -> stream.input().transferTo(stream.output()))
            .handleDatagrams(DATAGRAMS, DatagramFlow::send)
            .tunnel(
                TunnelTarget.of(Address.of((InetSocketAddress) target.localAddress()).toString()))
            .start();
  }

  TrustAnchor pins() {
    return pins;
  }

  GrapheneClient.Builder client() {
    return client(server.port());
  }

  /** Returns a client of this service at another port. A call may wait behind gigabytes. */
  GrapheneClient.Builder client(int port) {
    return ends.client(port)
        .connectionPolicy(ConnectionPolicy.KEEP_OPEN)
        .timeout(Duration.ofMinutes(2));
  }

  FrontEnd frontEnd() {
    return FrontEnd.builder()
        .listen(EchoServer.HOST + ":0")
        .instances(EchoServer.HOST + ":" + server.port())
        .start();
  }

  @Override
  public void close() {
    server.shutdown(Duration.ZERO);
    Transport.shutDown(targetLoop);
  }

  /** The plain TCP service behind the tunnel. Its callers never have more than 64 KiB in flight. */
  @io.netty.channel.ChannelHandler.Sharable
  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      var _ = context.writeAndFlush(bytes);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var _ = context.close();
    }
  }
}
