package io.graphene.cli.client;

import static io.graphene.cli.harness.Cli.graphene;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallTest {
  @TempDir Path folder;
  private final AtomicInteger echoes = new AtomicInteger();
  private PinnedMembers members;
  private GrapheneServer server;

  @BeforeEach
  void startServer() {
    members = new PinnedMembers(folder);
    server =
        GrapheneServer.builder(members.orders())
            .host("127.0.0.1")
            .port(0)
            .pinnedKeys(members.anchor())
            .allow("prod/*")
            .handle(
                "echo",
                request -> {
                  echoes.incrementAndGet();
                  return Response.of(request.body());
                })
            .handle("header", request -> Response.of(request.headers().get("trace")))
            .handle("missing", request -> Response.of(404, "no such order".getBytes(UTF_8)))
            .start();
  }

  @AfterEach
  void stopServer() {
    server.shutdown(Duration.ZERO);
  }

  @Test
  void anyBytesComeBackAsTheyWereWithAReceipt() throws IOException {
    byte[] body = new byte[200_000];
    new Random(1).nextBytes(body);

    Result result = call("--receipt", folder.resolve("r.json")).input(body).run().ok();

    Receipt receipt = Receipt.parse(Files.readAllBytes(folder.resolve("r.json")));
    receipt.verify(members.anchor());
    assertThat(result.bytes()).isEqualTo(body);
    assertThat(result.err()).isEmpty();
    assertThat(receipt.matchesRequest(body) && receipt.matchesResponse(body)).isTrue();
  }

  @Test
  void headersReachTheHandler() {
    assertThat(call("--method", "header", "--header", "Trace=a=b").run().ok().out())
        .isEqualTo("a=b");
  }

  @Test
  void aHeaderKeepsItsWholeNameAndIsShownInItsReceipt() throws IOException {
    Path stored = folder.resolve("stored");
    try (Running instance = members.instance("--echo", "--receipts", stored).start()) {
      Cli call = members.client("call", instance.address());
      call.with("--header", "app:id=7", "--header", "Link: http://a/?b=c").run().ok();
    }

    Path receipt = stored.toFile().listFiles()[0].toPath();
    assertThat(graphene("receipt", "verify", receipt, "--trust", members.pins()).run().ok().out())
        .contains("app:id='7' link='http://a/?b=c'");
  }

  @Test
  void aHeaderGivenTwiceIsRefusedRatherThanDropped() {
    assertThat(call("--header", "trace=a", "--header", "Trace=b").run().failure(2))
        .contains("twice");
    assertThat(echoes).hasValue(0);
  }

  @Test
  void aStatusOtherThanZeroPrintsTheBodyAndFails() {
    Result result = call("--method", "missing").run();

    assertThat(result.failure(1)).contains("status 404");
    assertThat(result.out()).isEqualTo("no such order");
  }

  @Test
  void aReceiptThatCannotBeSavedStopsTheCallFromBeingMade() {
    assertThat(call("--receipt", folder.resolve("no/r.json")).run().failure(1))
        .contains("cannot write");
    assertThat(call("--receipt", folder.resolve("r.json"), "--unsigned").run().failure(2))
        .contains("no receipt");
    assertThat(echoes).hasValue(0);
  }

  @Test
  void aBodyPastTheLimitIsRefusedWithTheLimit() {
    call("--max-body", "1MiB").input(new byte[1 << 20]).run().ok();

    assertThat(call("--max-body", "1MiB").input(new byte[(1 << 20) + 1]).run().failure(1))
        .contains("limit of 1 MiB", "--max-body");
  }

  @Test
  void eachRefusalIsOneLineWithItsReason() {
    assertThat(call("--unsigned").run().failure(1)).contains("SIGNING_REQUIRED");
    assertThat(call("--suite", "paper").run().failure(1)).contains("UNSUPPORTED_SUITE");
    assertThat(call("--method", "other").run().failure(1)).contains("UNKNOWN_METHOD", "--method");
  }

  @Test
  void badArgumentsAreBadUsage() {
    assertThat(graphene("call", "127.0.0.1:1").run().failure(2)).contains("NAME@HOST:PORT");
    assertThat(call("--suite", "rot13").run().failure(2)).contains("rot13");
    assertThat(call("--method", "two\nlines").run().failure(2)).contains("method");
    assertThat(call("--timeout", "5").run().failure(2)).contains("30s");
  }

  @Test
  void theIdentityComesFromTheEnvironmentAndThenFromTheHomeFolder() {
    Cli call = graphene("call", "prod/orders@" + address(), "--pinned", members.pins());

    assertThat(call.env("HOME", folder).run().failure(1))
        .contains(folder.resolve(".config/graphene").toString());
    call.env("GRAPHENE_IDENTITY", folder.resolve("checkout")).run().ok();
  }

  @Test
  void pingPassesEveryStepAndRunsNoHandler() {
    Result result = members.client("ping", address(), "--json").run().ok();

    assertThat(result.json().get("steps").findValuesAsString("step"))
        .containsExactly(
            "identity", "keys", "resolve", "connect", "handshake", "reconnect", "call");
    assertThat(echoes).hasValue(0);
  }

  @Test
  void pingDoesNotReachAHandlerOfEveryMethod() {
    Path stored = folder.resolve("stored");
    try (Running instance = members.instance("--echo", "--receipts", stored).start()) {
      members.client("ping", instance.address()).run().ok();
    }

    assertThat(stored).isEmptyDirectory();
  }

  @Test
  void pingReportsAnIdentityThatLacksTheSuitesKeys() {
    Result result = members.client("ping", address(), "--suite", "diverse-2", "--json").run();

    assertThat(result.failure(1)).contains("ml-dsa-65");
    assertThat(result.json().get("ok").asBoolean(true)).isFalse();
  }

  @Test
  void aPinnedIdentityWithNoPinsIsToldTheFlag() {
    Cli call = graphene("call", "prod/orders@" + address());

    assertThat(call.with("--identity", folder.resolve("checkout")).run().failure(1))
        .contains("--pinned");
  }

  @Test
  void pingStopsAtTheStepThatFails() {
    Result refused = members.client("ping", address(), "--unsigned").run();
    String address = address();
    server.shutdown(Duration.ZERO);
    Result down = members.client("ping", address).run();

    assertThat(refused.failure(1)).contains("handshake failed", "SIGNING_REQUIRED");
    assertThat(refused.out()).containsPattern("connect .* ms").doesNotContain("reconnect");
    assertThat(down.failure(1)).contains("connect failed", "connection refused");
  }

  private String address() {
    return "127.0.0.1:" + server.port();
  }

  private Cli call(Object... flags) {
    return members.client("call", address(), flags);
  }
}
