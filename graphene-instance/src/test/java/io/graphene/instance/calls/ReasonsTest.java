package io.graphene.instance.calls;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntFunction;
import javax.net.ssl.SSLServerSocketFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Each way of being turned away reaches the caller as a reason of its own, with the cause named.
 */
class ReasonsTest {
  private static final Request ECHO = Request.of("echo", "hello");

  @AutoClose private final Pair pair = new Pair();

  @Test
  void anUnknownCaller() {
    GrapheneClient client =
        pair.connect(pair.echoServer().pinnedKeys(TrustAnchor.pinning(pair.orders)));

    assertRefused(client, Reason.UNKNOWN_KEY, pair.checkout.keyId());
  }

  @Test
  void anUnknownService() {
    int port = pair.start(pair.echoServer()).port();

    assertRefused(
        pair.build(pair.client(port).target("prod/typo@127.0.0.1:" + port)),
        Reason.UNKNOWN_NAME,
        "prod/typo");
  }

  @Test
  void aCallerThatIsNotAllowed() {
    Identity intern = Identity.generate("prod/checkout2");
    TrustAnchor pins = TrustAnchor.pinning(pair.orders, intern);
    int port = pair.start(pair.echoServer().pinnedKeys(pins)).port();

    GrapheneClient client =
        pair.build(
            GrapheneClient.builder(intern)
                .pinnedKeys(pins)
                .target("prod/orders@127.0.0.1:" + port));

    assertRefused(client, Reason.NOT_ALLOWED, "prod/checkout2 is not allowed to call prod/orders");
  }

  @Test
  void theWrongServer() {
    Identity billing = Identity.generate("prod/billing");
    int port = pair.start(pair.echoServer()).port();

    GrapheneClient client =
        pair.build(
            pair.client(port)
                .pinnedKeys(TrustAnchor.pinning(billing))
                .target("prod/billing@127.0.0.1:" + port));

    assertRefused(client, Reason.WRONG_SERVER, "check the name and the address");
  }

  @Test
  void theWrongSuite() {
    int port = pair.start(pair.echoServer()).port();

    assertRefused(
        pair.build(pair.client(port).suite(Suite.PAPER)), Reason.UNSUPPORTED_SUITE, "use default");
  }

  @Test
  void unsignedCallsThatAreNotPermitted() {
    int port = pair.start(pair.echoServer()).port();

    assertRefused(pair.build(pair.client(port).unsigned()), Reason.SIGNING_REQUIRED, "signed");
  }

  @Test
  void aClockThatIsOff() {
    Instant now = Instant.now();
    int port = pair.start(pair.echoServer().clock(Clock.fixed(now, ZoneOffset.UTC))).port();
    IntFunction<GrapheneClient> behind =
        seconds ->
            pair.build(
                pair.client(port).clock(Clock.fixed(now.minusSeconds(seconds), ZoneOffset.UTC)));

    assertRefused(behind.apply(301), Reason.CLOCK_SKEW, "301 s behind");
    assertRefused(behind.apply(-3600), Reason.CLOCK_SKEW, "3600 s ahead");
    assertThat(behind.apply(299).send(ECHO).text()).isEqualTo("hello");
  }

  @Test
  void aPortThatSpeaksHttp() throws IOException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    http.start();
    try {
      assertRefused(
          pair.build(pair.client(http.getAddress().getPort())), Reason.NOT_GRAPHENE, "HTTP");
    } finally {
      http.stop(0);
    }
  }

  @Test
  void aPortThatSpeaksTls() throws IOException {
    try (ServerSocket tls =
        SSLServerSocketFactory.getDefault()
            .createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var served =
          CompletableFuture.runAsync(() -> {
            try (Socket socket = tls.accept()) {
              socket.getInputStream().read();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });

      assertRefused(pair.build(pair.client(tls.getLocalPort())), Reason.NOT_GRAPHENE, "TLS");
      assertThatThrownBy(served::join).hasRootCauseInstanceOf(javax.net.ssl.SSLException.class);
    }
  }

  @Test
  void aPortWhereNothingListens() {
    GrapheneServer server = pair.start(pair.echoServer());
    int port = server.port();
    server.close();

    assertRefused(pair.build(pair.client(port)), Reason.UNREACHABLE, "connection refused");
  }

  @Test
  void aMethodWithNoHandler() {
    GrapheneClient client = pair.connect(pair.server().handle("other", request -> Response.of("")));

    assertRefused(client, Reason.UNKNOWN_METHOD, "'echo'");
  }

  @Test
  void aBodyPastTheInstancesOwnLimit() {
    assertRefused(
        pair.connect(pair.echoServer().maxBodyBytes(4)), Reason.TOO_LARGE, "limit of 4 bytes");
  }

  @Test
  void anExecutorThatIsFull() {
    Executor full =
        task -> {
          throw new RejectedExecutionException();
        };

    assertRefused(pair.connect(pair.echoServer().executor(full)), Reason.OVERLOADED, "busy");
  }

  @Test
  void aHandlerThatFailsKeepsItsExceptionToItself() {
    GrapheneClient client =
        pair.connect(
            pair.server()
                .handle(
                    "throws",
                    request -> {
                      throw new IOException("password=hunter2");
                    })
                .handle("null", request -> null)
                .handleAsync(
                    "fails",
                    request -> CompletableFuture.failedFuture(new AssertionError("hunter2"))));

    for (String method : List.of("throws", "null", "fails")) {
      GrapheneException failure = failureOf(() -> client.send(Request.of(method, "")));
      assertThat(failure.reason()).isEqualTo(Reason.HANDLER_FAILED);
      assertThat(failure.mayHaveRun()).isTrue();
      assertThat(failure).hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void anInterruptCancelsTheCallAndTheHandlerHears() {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> heard = new CompletableFuture<>();
    GrapheneClient client =
        pair.connect(
            pair.server()
                .handleAsync(
                    "echo",
                    request -> {
                      caller.interrupt();
                      return request
                          .cancellation()
                          .thenApply(gone -> Response.of("" + heard.complete(null)));
                    }));

    assertThat(reasonOf(() -> client.send(ECHO))).isEqualTo(Reason.CANCELLED);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(heard).succeedsWithin(Duration.ofSeconds(20));
  }

  @Test
  void blockingOnAnEventLoopIsRefusedInsteadOfHanging() {
    GrapheneClient inner = pair.connect(pair.echoServer());
    GrapheneClient outer =
        pair.connect(
            pair.server()
                .handleAsync(
                    "echo", request -> CompletableFuture.completedFuture(inner.send(ECHO))));

    assertThat(reasonOf(() -> outer.send(ECHO))).isEqualTo(Reason.HANDLER_FAILED);
  }

  private static void assertRefused(GrapheneClient client, Reason reason, String words) {
    GrapheneException failure = failureOf(() -> client.send(ECHO));

    assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
    assertThat(failure).hasMessageContaining(words);
    assertThat(failure.mayHaveRun()).isFalse();
  }

  @Test
  void aHandlerSeesWhatIsLeftOfItsCallersDeadline() {
    GrapheneClient client =
        pair.connect(
            pair.server().handle("left", request -> Response.of(request.timeLeft().toString())));

    Response left = client.send(Request.of("left", "").timeout(Duration.ofHours(2)));

    assertThat(Duration.parse(left.text())).isBetween(Duration.ofHours(1), Duration.ofHours(2));
  }
}
