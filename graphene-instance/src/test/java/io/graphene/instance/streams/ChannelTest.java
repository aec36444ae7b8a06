package io.graphene.instance.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import io.graphene.client.GrapheneSocketFactory;
import io.graphene.netty.GrapheneChannel;
import io.graphene.testing.Background;
import io.graphene.testing.KnownBytes;
import io.graphene.testing.Relay;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import org.junit.jupiter.api.Test;

/** Streams as Netty channels and as sockets, under other people's code. */
class ChannelTest extends Rig {
  private static final Request OPEN = Request.of("open", "");
  private static final String LARGE = "x".repeat(1_000_000);

  private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();
  private final AtomicLong read = new AtomicLong();

  @Test
  void nettysHttpCodecRunsAtBothEnds() throws Exception {
    GrapheneClient client = serve(server -> server.handleChannel("open", httpServer()));
    ChannelHandler responses =
        new SimpleChannelInboundHandler<FullHttpResponse>() {
          @Override
          protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            events.add(response.content().toString(UTF_8));
          }
        };
    GrapheneChannel channel =
        client
            .openChannel(
                OPEN,
                each(c ->
                    c.pipeline()
                        .addLast(
                            new HttpClientCodec(), new HttpObjectAggregator(2_000_000), responses)))
            .get();

    for (String body : new String[] {"small", LARGE, "again"}) {
      var request =
          new DefaultFullHttpRequest(
              HttpVersion.HTTP_1_1, HttpMethod.POST, "/a", Unpooled.copiedBuffer(body, UTF_8));
      HttpUtil.setContentLength(request, body.length());
      channel.writeAndFlush(request).sync();
      assertThat(events.take()).isEqualTo("test/client /a " + body);
    }
    channel.close().sync();
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void okHttpRunsOverTheSocketFactoryAndReusesItsConnection() throws Exception {
    GrapheneClient client = serve(server -> server.handleChannel("open", httpServer()));
    OkHttpClient http =
        new OkHttpClient.Builder().socketFactory(new GrapheneSocketFactory(client, OPEN)).build();

    for (String body : new String[] {"small", LARGE, "again"}) {
      var post =
          new okhttp3.Request.Builder()
              .url("http://127.0.0.1:" + fixture.server().port() + "/b")
              .post(RequestBody.create(body.getBytes(UTF_8)));
      try (var response = http.newCall(post.build()).execute()) {
        assertThat(response.body().string()).isEqualTo("test/client /b " + body);
      }
    }

    assertThat(http.connectionPool().connectionCount()).isEqualTo(1);
    http.connectionPool().evictAll();
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void aSocketTimesOutHalfClosesAndReportsARefusal() throws Exception {
    GrapheneClient client =
        serve(server -> server.handleStream("open", s -> s.input().transferTo(s.output())));
    int port = fixture.server().port();

    try (Socket socket = new GrapheneSocketFactory(client, OPEN).createSocket("orders", port)) {
      socket.setSoTimeout(20);
      assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
      socket.setSoTimeout(0);
      socket.getOutputStream().write('x');
      socket.shutdownOutput();
      assertThat(socket.getInputStream()).hasContent("x");
    }
    assertThatThrownBy(() -> new GrapheneSocketFactory(client).createSocket("orders", port))
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("no stream handler for 'tunnel'");
  }

  @Test
  void closingASocketFailsItsReaderAsTheContractOfSocketSays() throws Exception {
    GrapheneClient client =
        serve(server -> server.handleStream("open", s -> s.input().transferTo(s.output())));
    Socket socket = new GrapheneSocketFactory(client, OPEN).createSocket("orders", 1);
    var reader = Background.call(socket.getInputStream()::read);

    socket.close();

    assertThatThrownBy(reader::join).hasCauseInstanceOf(SocketException.class);
  }

  @Test
  void withAutoReadOffNothingIsReadUntilAskedAndTheSenderWaits() throws Exception {
    AtomicLong written = new AtomicLong();
    GrapheneClient client =
        serve(server ->
            server.handleStream(
                "open", s -> KnownBytes.write(s.output(), 1_000_000, written::addAndGet)));
    GrapheneChannel channel =
        client
            .openChannel(
                OPEN,
                each(c ->
                    c.pipeline().addLast(new Recorder()).channel().config().setAutoRead(false)))
            .get();

    assertThat(Background.stalled(written)).isLessThan(200_000);
    assertThat(read).hasValue(0);
    channel.read();
    assertThat(Background.stalled(read)).isLessThanOrEqualTo(65_536);
    channel.config().setAutoRead(true);
    assertThat(events.take()).isEqualTo("inactive");
    assertThat(read).hasValue(1_000_000);
  }

  @Test
  void aChannelIsUnwritableWhileItsPeerStallsAndClosingItLosesNothing() throws Exception {
    CountDownLatch go = new CountDownLatch(1);
    CompletableFuture<Integer> received = new CompletableFuture<>();
    GrapheneClient client =
        serve(server ->
            server.handleStream(
                "open",
                s -> {
                  go.await();
                  Background.complete(received, () -> s.input().readAllBytes().length);
                }));
    GrapheneChannel channel = client.openChannel(OPEN, new Recorder()).get();

    for (int i = 0; i < 100; i++) {
      var _ = channel.writeAndFlush(channel.alloc().buffer().writeZero(10_000));
    }
    await().until(() -> !channel.isWritable());
    go.countDown();
    await().until(channel::isWritable);
    var unusedWrite = channel.write(channel.alloc().buffer().writeZero(500_000));
    var unusedClose = channel.close();
    client.close();

    assertThat(received.get()).isEqualTo(1_500_000);
  }

  @Test
  void memoryMayBeReusedOnceItsWriteHasCompleted() throws Exception {
    CompletableFuture<GrapheneChannel> accepted = new CompletableFuture<>();
    GrapheneStream stream =
        serve(server -> server.handleChannel("open", each(accepted::complete))).openStream("open");
    // More than the window, so that some of it has to wait.
    byte[] memory = new byte[100_000];

    accepted.get().writeAndFlush(Unpooled.wrappedBuffer(memory)).sync();
    Arrays.fill(memory, (byte) 1);

    assertThat(Arrays.mismatch(stream.input().readNBytes(100_000), new byte[100_000]))
        .isEqualTo(-1);
  }

  @Test
  void aHalfClosedChannelStillWrites() throws Exception {
    CompletableFuture<GrapheneChannel> accepted = new CompletableFuture<>();
    ChannelHandler halfOpen =
        each(c -> {
          c.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
          c.pipeline().addLast(new Recorder());
          accepted.complete(c);
        });
    GrapheneStream stream =
        serve(server -> server.handleChannel("open", halfOpen)).openStream("open");

    stream.shutdownOutput();

    assertThat(events.take()).isEqualTo(ChannelInputShutdownEvent.INSTANCE);
    accepted.get().writeAndFlush(Unpooled.copiedBuffer("late", UTF_8)).sync();
    accepted.get().shutdownOutput().sync();
    assertThat(stream.input()).hasContent("late");
    assertThat(events.take()).isEqualTo("inactive");
  }

  @Test
  void aCutIsAnExceptionBeforeTheChannelCloses() throws Exception {
    serve(server -> server.handleStream("open", s -> s.input().read()));
    Relay relay = relay();
    through(relay).openChannel(OPEN, new Recorder()).get();

    relay.cut();

    Throwable failure = (Throwable) events.take();
    assertThat(causeOf(CompletableFuture.failedFuture(failure)::get).reason())
        .isEqualTo(Reason.CONNECTION_LOST);
    assertThat(events.take()).isEqualTo("inactive");
  }

  @Test
  void aChannelsResetReachesThePeer() {
    GrapheneClient client =
        serve(server -> server.handleChannel("open", each(c -> c.reset("not you"))));

    assertThat(causeOf(client.openStream("open").input()::read)).hasMessage("not you");
  }

  private static ChannelHandler httpServer() {
    return each(channel ->
        channel
            .pipeline()
            .addLast(
                new HttpServerCodec(),
                new HttpObjectAggregator(2_000_000),
                new SimpleChannelInboundHandler<FullHttpRequest>() {
                  @Override
                  protected void channelRead0(ChannelHandlerContext c, FullHttpRequest in) {
                    String body =
                        String.join(
                            " ", channel.peer().name(), in.uri(), in.content().toString(UTF_8));
                    var out =
                        new DefaultFullHttpResponse(
                            HttpVersion.HTTP_1_1,
                            HttpResponseStatus.OK,
                            Unpooled.copiedBuffer(body, UTF_8));
                    HttpUtil.setContentLength(out, body.length());
                    var _ = c.writeAndFlush(out);
                  }
                }));
  }

  private static ChannelHandler each(Consumer<GrapheneChannel> setUp) {
    return new ChannelInitializer<GrapheneChannel>() {
      @Override
      protected void initChannel(GrapheneChannel channel) {
        setUp.accept(channel);
      }
    };
  }

  private final class Recorder extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      read.addAndGet(((ByteBuf) message).readableBytes());
      ((ByteBuf) message).release();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ChannelInputShutdownEvent) {
        events.add(event);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      events.add(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      events.add("inactive");
    }
  }
}
