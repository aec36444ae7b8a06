package io.graphene.benchmarks.udp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.peers.CountingTrust;
import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Handshakes;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.handler.codec.quic.DefaultQuicStreamFrame;
import io.netty.handler.codec.quic.EpollQuicUtils;
import io.netty.handler.codec.quic.QuicChannel;
import io.netty.handler.codec.quic.QuicChannelBootstrap;
import io.netty.handler.codec.quic.QuicChannelOption;
import io.netty.handler.codec.quic.QuicClientCodecBuilder;
import io.netty.handler.codec.quic.QuicCodecBuilder;
import io.netty.handler.codec.quic.QuicServerCodecBuilder;
import io.netty.handler.codec.quic.QuicSslContext;
import io.netty.handler.codec.quic.QuicSslContextBuilder;
import io.netty.handler.codec.quic.QuicStreamChannel;
import io.netty.handler.codec.quic.QuicStreamType;
import io.netty.handler.codec.quic.SegmentedDatagramPacketAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Netty's QUIC, with mutual P-256 certificates, a stream for each call, and Graphene's sockets. */
final class QuicEcho implements EchoServer {
  private static final String PROTOCOL = "echo";
  private static final int WINDOW = 16 << 20;
  private static final SegmentedDatagramPacketAllocator SEGMENTS =
      Transport.canSegment()
          ? EpollQuicUtils.newSegmentedAllocator(48)
          : SegmentedDatagramPacketAllocator.NONE;

  private final Pki pki = Pki.generate();
  private final CountingTrust trust = new CountingTrust(pki.authority());
  private final AtomicLong connections = new AtomicLong();
  private final EventLoopGroup group = Transport.newGroup("quic-server", 1, true);
  private final Workload workload;
  private final Channel socket;

  QuicEcho(Workload workload) {
    this.workload = workload;
    QuicSslContext tls =
        QuicSslContextBuilder.forServer(pki.server().key(), null, pki.server().certificate())
            .trustManager(trust)
            .clientAuth(ClientAuth.REQUIRE)
            .applicationProtocols(PROTOCOL)
            .build();
    this.socket =
        open(
            group,
            tune(new QuicServerCodecBuilder())
                .sslContext(tls)
                .option(QuicChannelOption.SEGMENTED_DATAGRAM_PACKET_ALLOCATOR, SEGMENTS)
                .handler(new Counter())
                .streamHandler(new Echo())
                .build());
  }

  private static <B extends QuicCodecBuilder<B>> B tune(B codec) {
    return codec
        .maxIdleTimeout(30, SECONDS)
        // Graphene's own, where the default is 25 ms.
        .maxAckDelay(2, MILLISECONDS)
        .initialMaxData(WINDOW)
        .initialMaxStreamDataBidirectionalLocal(WINDOW)
        .initialMaxStreamDataBidirectionalRemote(WINDOW)
        .initialMaxStreamsBidirectional(1 << 20);
  }

  private static Channel open(EventLoopGroup group, ChannelHandler codec) {
    return Transport.bind(Transport.datagrams(group.next()).handler(codec), new Address(HOST, 0));
  }

  @Override
  public InetSocketAddress address() {
    return (InetSocketAddress) socket.localAddress();
  }

  @Override
  public EchoClient newClient(InetSocketAddress address) {
    return new Client(address);
  }

  @Override
  public Handshakes handshakes() {
    return new Handshakes(trust.clientsChecked(), connections.get() - trust.clientsChecked());
  }

  @Override
  public void close() {
    Transport.shutDown(group);
  }

  @ChannelHandler.Sharable
  private final class Counter extends ChannelInboundHandlerAdapter {
    @Override
    public void channelActive(ChannelHandlerContext context) {
      connections.incrementAndGet();
    }
  }

  /** Answers once the whole request is in, as a call's handler must. */
  @ChannelHandler.Sharable
  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      Channel stream = context.channel();
      context.pipeline().addLast(new Whole(body -> send(stream, body)));
    }
  }

  private static void send(Channel stream, byte[] body) {
    var _ = stream.writeAndFlush(new DefaultQuicStreamFrame(Unpooled.wrappedBuffer(body), true));
  }

  /** Gathers a stream's bytes until its end. */
  private static final class Whole extends ChannelInboundHandlerAdapter {
    private final List<ByteBuf> parts = new ArrayList<>();
    private final Consumer<byte[]> done;

    Whole(Consumer<byte[]> done) {
      this.done = done;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      parts.add((ByteBuf) message);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ChannelInputShutdownReadComplete) {
        ByteBuffer body =
            ByteBuffer.allocate(parts.stream().mapToInt(ByteBuf::readableBytes).sum());
        for (ByteBuf part : parts) {
          body.put(part.nioBuffer());
          part.release();
        }
        parts.clear();
        done.accept(body.array());
      }
    }
  }

  private final class Client implements EchoClient {
    private final EventLoopGroup loop = Transport.newGroup("quic-client", 1, true);
    private final QuicChannelBootstrap dialler;
    private @Nullable Future<QuicChannel> kept;

    Client(InetSocketAddress server) {
      QuicSslContext tls =
          QuicSslContextBuilder.forClient()
              .keyManager(pki.client().key(), null, pki.client().certificate())
              .trustManager(trust)
              .endpointIdentificationAlgorithm(null)
              .applicationProtocols(PROTOCOL)
              .build();
      ChannelHandler codec =
          tune(new QuicClientCodecBuilder())
              // An engine that knows its peer's name resumes its session.
              .sslEngineProvider(quic -> tls.newEngine(quic.alloc(), "localhost", server.getPort()))
              .build();
      dialler =
          QuicChannel.newBootstrap(open(loop, codec))
              .option(QuicChannelOption.SEGMENTED_DATAGRAM_PACKET_ALLOCATOR, SEGMENTS)
              .streamHandler(new Echo())
              .remoteAddress(server);
    }

    @Override
    public CompletableFuture<byte[]> call(byte[] body) {
      CompletableFuture<byte[]> response = new CompletableFuture<>();
      Future<QuicChannel> connection = kept == null ? dialler.connect() : kept;
      kept = workload.keepsConnection() ? connection : null;
      connection.addListener(connected -> {
        if (connected.isSuccess()) {
          exchange(connection.getNow(), body, response);
        } else {
          response.completeExceptionally(connected.cause());
        }
      });
      return response;
    }

    private void exchange(QuicChannel connection, byte[] body, CompletableFuture<byte[]> response) {
      Whole reader =
          new Whole(answer -> {
            if (!workload.keepsConnection()) {
              var _ = connection.close();
            }
            response.complete(answer);
          });
      Future<QuicStreamChannel> stream =
          connection.createStream(QuicStreamType.BIDIRECTIONAL, reader);
      stream.addListener(opened -> {
        if (opened.isSuccess()) {
          send(stream.getNow(), body);
        } else {
          response.completeExceptionally(opened.cause());
        }
      });
    }

    @Override
    public void close() {
      Transport.shutDown(loop);
    }
  }
}
