package io.graphene.instance.streams;

import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.ConnectionPolicy;
import io.graphene.EventListener;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneFixture;
import io.graphene.instance.Handler;
import io.graphene.testing.Background;
import io.graphene.testing.KnownBytes;
import io.graphene.testing.Relay;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StreamsTest extends Rig {
  private static final Handler.OfStreams ECHO =
      stream -> stream.input().transferTo(stream.output());

  private final CountDownLatch go = new CountDownLatch(1);
  private final CompletableFuture<Long> received = new CompletableFuture<>();
  private final Handler.OfStreams lateReader =
      stream -> {
        go.await();
        Background.complete(received, () -> KnownBytes.check(stream.input()));
      };

  @ParameterizedTest
  @EnumSource
  void bytesComeBackInOrderUnderEveryPolicy(ConnectionPolicy policy) throws Exception {
    serve(server -> server.handleStream("echo", ECHO));
    GrapheneClient client = keep(fixture.clientBuilder().connectionPolicy(policy).build());

    for (int size : new int[] {0, 1, 65_536, 65_537, 3_000_000}) {
      try (GrapheneStream stream = client.openStream("echo")) {
        var writer = Background.run(() -> writeAndEnd(stream, size));
        assertThat(KnownBytes.check(stream.input())).isEqualTo(size);
        writer.get();
      }
    }
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void bothEndsKnowThePeerAndTheRequest() throws Exception {
    GrapheneClient client =
        serve(server ->
            server.handleStream(
                "*",
                s -> {
                  String seen = s.peer().name() + " " + s.method() + " " + s.headers() + " ";
                  s.output().write(seen.getBytes(UTF_8));
                  s.output().write(s.input().readNBytes(5));
                }));

    GrapheneStream stream = client.openStream(Request.of("logs", "first").header("Level", "warn"));

    assertThat(stream.peer().name()).isEqualTo(GrapheneFixture.SERVER);
    assertThat(stream.input()).hasContent("test/client logs {level=warn} first");
  }

  @Test
  void aMethodForCallsOpensNoStream() {
    GrapheneClient client = serve(server -> server.handle("get", request -> Response.of("")));

    assertThat(reasonOf(() -> client.openStream("get"))).isEqualTo(Reason.UNKNOWN_METHOD);
  }

  @Test
  void aHundredStalledReadersHoldUpNoOtherStreamAndLoseNothing() throws Exception {
    int size = 300_000;
    AtomicLong written = new AtomicLong();
    GrapheneClient client =
        serve(server ->
            server
                .handleStream("feed", s -> KnownBytes.write(s.output(), size, written::addAndGet))
                .handleStream("echo", ECHO));
    List<GrapheneStream> stalled = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      stalled.add(client.openStream("feed"));
    }

    assertThat(Background.stalled(written)).isLessThanOrEqualTo(100 * 128 * 1024);
    GrapheneStream other = client.openStream("echo");
    var writer = Background.run(() -> writeAndEnd(other, 1_000_000));
    assertThat(KnownBytes.check(other.input())).isEqualTo(1_000_000);
    writer.get();
    for (GrapheneStream stream : stalled) {
      assertThat(KnownBytes.check(stream.input())).isEqualTo(size);
    }
  }

  @Test
  void bytesWrittenBeforeCloseArriveThoughTheClientClosesAtOnce() throws Exception {
    GrapheneClient client = serve(server -> server.handleStream("sink", lateReader));
    GrapheneStream stream = client.openStream("sink");
    // More than the peer's window, so some of it is still here.
    KnownBytes.write(stream.output(), 120_000);
    stream.close();

    var closing = Background.run(client::close);
    await().during(Duration.ofMillis(200)).until(() -> !closing.isDone());
    go.countDown();

    assertThat(received.get()).isEqualTo(120_000);
    closing.get();
  }

  @Test
  void aClientThatGivesUpOnItsLastBytesLeavesAnError() throws Exception {
    serve(server -> server.handleStream("sink", lateReader));
    GrapheneClient client = fixture.clientBuilder().timeout(Duration.ofMillis(100)).build();
    GrapheneStream stream =
        client.openStream(Request.of("sink", "").timeout(Duration.ofMinutes(1)));
    KnownBytes.write(stream.output(), 120_000);
    stream.close();

    client.close();
    go.countDown();

    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CLOSED);
  }

  @Test
  void closingTheClientUnderAnOpenStreamIsNoCleanEnd() throws Exception {
    GrapheneClient client = serve(server -> server.handleStream("sink", lateReader));
    GrapheneStream stream = client.openStream("sink");
    KnownBytes.write(stream.output(), 10);

    client.close();
    go.countDown();

    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CLOSED);
    assertThat(causeOf(stream.input()::read).reason()).isEqualTo(Reason.CLOSED);
    assertThat(reasonOf(() -> client.openStream("sink"))).isEqualTo(Reason.CLOSED);
  }

  @Test
  void aCutIsAnErrorAtBothEndsAndTheNextStreamWorks() throws Exception {
    serve(server -> server.handleStream("sink", lateReader).handleStream("echo", ECHO));
    Relay relay = relay();
    GrapheneClient client = through(relay);
    GrapheneStream stream = client.openStream("sink");
    go.countDown();

    relay.cut();

    assertThat(causeOf(stream.input()::read).reason()).isEqualTo(Reason.CONNECTION_LOST);
    assertThat(causeOf(() -> stream.output().write(1)).reason()).isEqualTo(Reason.CONNECTION_LOST);
    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CONNECTION_LOST);
    assertThat(client.openStream(Request.of("echo", "x")).input().read()).isEqualTo('x');
  }

  @Test
  void aResetCarriesItsMessage() throws Exception {
    GrapheneClient client = serve(server -> server.handleStream("no", s -> s.reset("not today")));

    GrapheneException why = causeOf(client.openStream("no").input()::read);

    assertThat(why.reason()).isEqualTo(Reason.CANCELLED);
    assertThat(why).hasMessage("not today");
  }

  @Test
  void aHandlerThatThrowsResetsItsStreamAndKeepsItsSecret() {
    GrapheneClient client =
        serve(server ->
            server.handleStream(
                "half",
                s -> {
                  s.output().write(1);
                  throw new IllegalStateException("password");
                }));

    GrapheneException why = causeOf(client.openStream("half").input()::readAllBytes);

    assertThat(why.reason()).isEqualTo(Reason.HANDLER_FAILED);
    assertThat(why.getMessage()).doesNotContain("password");
  }

  @Test
  void closingStopsAPeerThatWouldWriteForever() throws Exception {
    GrapheneClient client =
        serve(server ->
            server.handleStream(
                "feed",
                s ->
                    Background.complete(
                        received,
                        () -> {
                          KnownBytes.write(s.output(), Long.MAX_VALUE);
                          return 0L;
                        })));

    client.openStream("feed").close();

    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CLOSED);
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void aReadTimeoutLeavesTheStreamUsable() throws Exception {
    GrapheneStream stream = serve(server -> server.handleStream("echo", ECHO)).openStream("echo");
    stream.readTimeout(Duration.ofMillis(20));

    assertThatThrownBy(stream.input()::read).isInstanceOf(SocketTimeoutException.class);
    stream.readTimeout(Duration.ZERO);
    stream.output().write(7);
    assertThat(stream.input().read()).isEqualTo(7);
  }

  @Test
  void aWriteTimeoutResetsTheStream() {
    GrapheneStream stream =
        serve(server -> server.handleStream("sink", lateReader)).openStream("sink");
    stream.writeTimeout(Duration.ofMillis(50));

    assertThatThrownBy(() -> KnownBytes.write(stream.output(), 1_000_000))
        .isInstanceOf(SocketTimeoutException.class);
    stream.close();
    go.countDown();
    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CANCELLED);
  }

  @Test
  void closingWakesAReaderAndAWriterAndPassesNoHalfWriteOffAsWhole() {
    GrapheneStream stream =
        serve(server -> server.handleStream("sink", lateReader)).openStream("sink");
    AtomicLong written = new AtomicLong();
    var reader = Background.call(stream.input()::read);
    var writer =
        Background.run(() -> KnownBytes.write(stream.output(), 1_000_000, written::addAndGet));
    await().until(() -> written.get() > 0);
    Background.stalled(written);

    stream.close();
    go.countDown();

    assertThat(causeOf(reader::get).reason()).isEqualTo(Reason.CANCELLED);
    assertThat(causeOf(writer::get).reason()).isEqualTo(Reason.CANCELLED);
    assertThat(causeOf(received::get).reason()).isEqualTo(Reason.CANCELLED);
  }

  @Test
  void moreStreamsThanCallThreadsStarveNoCall() {
    GrapheneClient client =
        serve(server -> server.handleStream("echo", ECHO).handle("hi", r -> Response.of("hello")));
    for (int i = 0; i < 210; i++) {
      client.openStream("echo");
    }

    assertThat(client.send(Request.of("hi", "")).text()).isEqualTo("hello");
  }

  @Test
  void aStreamWithNoThreadIsRefusedAtOnce() {
    GrapheneClient client =
        serve(server ->
            server
                .handleStream("echo", ECHO)
                .streamExecutor(task -> {
                  throw new RejectedExecutionException();
                }));

    assertThat(reasonOf(() -> client.openStream("echo"))).isEqualTo(Reason.OVERLOADED);
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void aStreamThatIsCancelledWhileItOpensLeavesNothingBehind() throws Exception {
    BlockingQueue<Runnable> held = new LinkedBlockingQueue<>();
    GrapheneClient client =
        serve(server -> server.handleStream("echo", ECHO).streamExecutor(held::add));
    var opening = client.openStreamAsync(Request.of("echo", "first"));
    Runnable handler = held.take();

    opening.cancel(false);

    Background.run(handler::run).get();
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void unreadBytesCountAgainstTheServerUntilTheyAreRead() throws Exception {
    GrapheneClient client = serve(server -> server.handleStream("sink", lateReader));
    try (GrapheneStream stream = client.openStream("sink")) {
      KnownBytes.write(stream.output(), 5000);
    }

    await().until(() -> bufferedAtServer() == 5000);
    go.countDown();
    await().until(() -> bufferedAtServer() == 0);
  }

  @Test
  void shutdownWaitsForAStreamAndItsHandler() throws Exception {
    GrapheneClient client = serve(server -> server.handleStream("sink", lateReader));
    GrapheneStream stream = client.openStream("sink");
    var stopping = Background.run(() -> fixture.server().shutdown(Duration.ofMinutes(1)));
    await().until(() -> !fixture.server().isReady());

    stream.close();
    await().during(Duration.ofMillis(200)).until(() -> !stopping.isDone());
    go.countDown();

    stopping.get();
    assertThat(received).isCompletedWithValue(0L);
  }

  @Test
  void aBusyStreamOutlivesItsSession() throws Exception {
    AtomicInteger handshakes = new AtomicInteger();
    EventListener counter =
        new EventListener() {
          @Override
          public void handshake(Reason failure) {
            handshakes.incrementAndGet();
          }
        };
    GrapheneStream stream =
        serve(server ->
                server
                    .handleStream("echo", ECHO)
                    .eventListener(counter)
                    .sessionLifetime(Duration.ofSeconds(5)))
            .openStream("echo");
    long start = System.nanoTime();

    for (int i = 0; Duration.ofNanos(System.nanoTime() - start).toMillis() < 5500; i++) {
      byte[] line = (i + " ").repeat(1000).getBytes(UTF_8);
      stream.output().write(line);
      assertThat(stream.input().readNBytes(line.length)).isEqualTo(line);
    }

    assertThat(handshakes).hasValueGreaterThan(1);
  }

  private static void writeAndEnd(GrapheneStream stream, long size) throws Exception {
    KnownBytes.write(stream.output(), size);
    stream.shutdownOutput();
  }
}
