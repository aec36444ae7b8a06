package io.graphene.cli.fanout;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.Identity;
import io.graphene.IncomingRequest;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.instance.GrapheneServer;
import io.graphene.testing.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class FanOutCommandTest {
  private final Identity first = Identity.generate("jobs/worker");
  private final List<Identity> members = List.of(first, first.newMember());
  private final List<GrapheneServer> servers = new ArrayList<>();
  private final AtomicInteger served = new AtomicInteger();
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  @TempDir private Path folder;
  private Path out;

  @BeforeEach
  void start() {
    out = folder.resolve("out");
    Identity controller = Identity.generate("jobs/controller");
    controller.save(folder.resolve("me"));
    TrustAnchor.savePins(folder.resolve("pins"), controller, first, members.get(1));
    for (Identity member : members) {
      servers.add(
          GrapheneServer.builder(member)
              .host("127.0.0.1")
              .port(0)
              .pinnedKeys(TrustAnchor.load(folder.resolve("pins")))
              .allow(controller.name())
              .permitUnsigned()
              .handleAsync("echo", this::serve)
              .start());
    }
  }

  @AfterEach
  void stop() {
    servers.forEach(server -> server.shutdown(Duration.ZERO));
  }

  @Test
  void eachInstanceGetsItsOwnFileAndLeavesAResponseAndAReceipt() throws IOException {
    List<Path> inputs = List.of(file("a", "one"), file("b", "two"));

    Result result = toBoth().with(inputs.toArray()).with("--json").run().ok();

    assertThat(result.err()).isEmpty();
    assertThat(result.json().get("succeeded").asInt()).isEqualTo(2);
    for (int i = 0; i < 2; i++) {
      JsonNode line = result.json().get("results").get(i);
      assertThat(line.get("input").asString()).isEqualTo(inputs.get(i).toString());
      assertThat(line.get("keying").asString()).isEqualTo("shared");
      assertThat(line.at("/answer/keyId").asString()).isEqualTo(members.get(i).keyId());
      assertThat(line.at("/answer/output").asString()).isEqualTo(output(i).toString());
      assertThat(output(i)).hasSameBinaryContentAs(inputs.get(i));
      Receipt receipt =
          Receipt.parse(Files.readAllBytes(Path.of(line.at("/answer/receipt").asString())));
      receipt.verify(TrustAnchor.load(folder.resolve("pins")));
      assertThat(receipt.matchesResponse(Files.readAllBytes(output(i)))).isTrue();
    }
  }

  @Test
  void oneFileGoesToAllInstancesOfAListSavedOnWindows() throws IOException {
    Path list = file("list", "\uFEFF# workers\r\n" + address(0) + " \r\n\r\n" + address(1));

    Result result = command().with("--instances-file", list, file("a", "all")).run().ok();

    assertThat(List.of(output(0), output(1))).allSatisfy(f -> assertThat(f).hasContent("all"));
    assertThat(result.out().lines().toList().get(1))
        .isEqualTo("ok      %s  shared  key %s  %s", address(1), members.get(1).keyId(), output(1));
  }

  @Test
  void standardInputGoesToAllAndAWatcherSeesABar() {
    Result result = toBoth().with("--unsigned").input("piped").interactive().run().ok();

    assertThat(output(1)).hasContent("piped");
    assertThat(out.toFile().list()).hasSize(2);
    assertThat(result.err())
        .contains("] 0/2 done", "\r[" + "#".repeat(30) + "] 2/2 done, 0 failed");
  }

  @Test
  void aDeadInstanceOrABadStatusFailsTheRunAndKeepsEveryResponse() throws IOException {
    Relay dead = new Relay(1);
    dead.close();
    Cli run = toBoth().with("--instance", dead.address(), "--json");

    Result result = run.with(file("a", "fine"), file("b", "fail"), file("c", "")).run();

    assertThat(result.failure(1)).contains("2 of 3 tasks failed");
    JsonNode lines = result.json().get("results");
    assertThat(output(0)).hasContent("fine");
    assertThat(output(1)).hasContent("fail");
    assertThat(lines.at("/1/answer/status").asInt()).isEqualTo(7);
    assertThat(lines.at("/2/error/reason").asString()).isEqualTo("UNREACHABLE");
    assertThat(lines.at("/2/error/mayHaveRun").toString()).isEqualTo("false");
  }

  @Test
  void aSignalStopsTheRunAndTheReportSaysWhichTasksMayHaveRun() {
    try (Running run = toBoth().with("--concurrency", 1).input("hold").start()) {
      await().atMost(60, SECONDS).until(() -> served.get() == 1);

      Result result = run.stop();

      assertThat(result.failure(1)).contains("2 of 2 tasks failed");
      assertThat(result.out()).containsOnlyOnce("[CLOSED, may have run]").contains("[CLOSED]");
    }
  }

  @Test
  void theRunHasADeadlineOfItsOwn() {
    Result result = toBoth().with("--step-timeout", "100ms").input("hold").run();

    assertThat(result.code()).isEqualTo(1);
    assertThat(result.out().lines()).hasSize(2).allMatch(line -> line.contains("within 100 ms"));
  }

  @Test
  void noFurtherTaskStartsOnceAResponseCannotBeSaved() throws IOException {
    try (Running run = toBoth().with("--concurrency", 1).input("hold").start()) {
      await().atMost(60, SECONDS).until(() -> served.get() == 1);
      Files.delete(out);
      release.complete(null);

      assertThat(run.result().code()).isEqualTo(1);
      assertThat(run.result().out()).containsOnlyOnce("the task ran, but was not saved");
      assertThat(served).hasValue(1);
    }
  }

  @Test
  void mistakesAreRefusedBeforeAnyTaskIsSent() throws IOException {
    Path good = file("a", "one");
    assertThat(command().run().failure(2)).contains("--instances-file");
    assertThat(toBoth().with("--instance", address(0)).run().failure(2)).contains("listed twice");
    assertThat(toBoth().with(good, good, good).run().failure(2)).contains("3 files do not match 2");
    assertThat(toBoth().with("--header", "x").run().failure(2)).contains("NAME=VALUE");
    assertThat(toBoth().with("--concurrency", 0).run().failure(2)).contains("at least 1");
    assertThat(toBoth().with(good, "absent").run().failure(1))
        .contains("cannot use absent: there is no such file");
    assertThat(toBoth().with(good, folder).run().failure(1)).contains("is a folder");
    assertThat(toBoth().with("--max-body", 3, good, file("b", "four")).run().failure(1))
        .contains("b is past the limit of 3 bytes");
    assertThat(command().with("--instances-file", file("list", "../x:1")).run().failure(1))
        .contains("line 1", "is not an address");
    assertThat(out).doesNotExist();
    Files.createDirectories(out.resolve("old"));
    assertThat(toBoth().run().failure(1)).contains("is not empty");
    assertThat(served).hasValue(0);
  }

  @Test
  void fileNamesSortInOrderAndStayInTheFolder() {
    assertThat(Results.stem(8, 100, "[fe80::1%eth0]:7443")).isEqualTo("009-_fe80__1_eth0__7443");
    assertThat(Results.stem(0, 1, "../..\\x:1")).isEqualTo("1-.._.._x_1");
    assertThat(Results.stem(0, 1, "h".repeat(300) + ":1")).hasSize(102);
  }

  private CompletableFuture<Response> serve(IncomingRequest request) {
    served.incrementAndGet();
    Response response = Response.of(request.text().equals("fail") ? 7 : 0, request.body());
    return request.text().equals("hold")
        ? release.thenApply(now -> response)
        : CompletableFuture.completedFuture(response);
  }

  private Cli command() {
    return Cli.graphene("fan-out", "jobs/worker", "--out", out)
        .with("--identity", folder.resolve("me"), "--pinned", folder.resolve("pins"));
  }

  private Cli toBoth() {
    return command().with("--instance", address(0) + "," + address(1));
  }

  private String address(int instance) {
    return "127.0.0.1:" + servers.get(instance).port();
  }

  private Path output(int instance) {
    return out.resolve((instance + 1) + "-127.0.0.1_" + servers.get(instance).port() + ".out");
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
