package io.graphene.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Response;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.cli.harness.StatusPages;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class BenchTest {
  private static final int LANES = 3;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"first", "reconnect", "open"})
  void theInstanceSeesEachCallPayForTheConnectionThatWasAskedFor(String kind) throws IOException {
    PinnedMembers members = new PinnedMembers(folder);
    try (Running instance = members.instance("--echo", "--status", "127.0.0.1:0").start()) {
      JsonNode report =
          bench(members, instance.address(), "--connection", kind, "--in-flight", LANES)
              .ok()
              .json();

      StatusPages pages = new StatusPages(instance);
      double calls = pages.metric("graphene_calls_total{result=\"ok\"}");
      double handshakes = pages.metric("graphene_handshakes_total{result=\"ok\"}");
      double reconnections = pages.metric("graphene_reconnections_total{result=\"ok\"}");
      assertThat(report.get("errors").asLong()).isZero();
      assertThat(report.get("calls").asDouble()).isPositive().isLessThan(calls);
      assertThat(report.get("meanMicros").asDouble()).isPositive();
      assertThat(report.get("p99Micros").asDouble()).isPositive();
      assertThat(handshakes)
          .isEqualTo(kind.equals("first") ? calls : kind.equals("open") ? 1 : LANES);
      assertThat(reconnections).isEqualTo(kind.equals("reconnect") ? calls - LANES : 0);
    }
  }

  @Test
  void aStaleResponseIsAnError() {
    PinnedMembers members = new PinnedMembers(folder);
    AtomicReference<byte[]> trial = new AtomicReference<>();
    GrapheneServer server =
        GrapheneServer.builder(members.orders())
            .host("127.0.0.1")
            .port(0)
            .pinnedKeys(members.anchor())
            .allow("*")
            .handle(
                "echo", call -> Response.of(trial.updateAndGet(b -> b == null ? call.body() : b)))
            .start();
    try {
      Result result = bench(members, "127.0.0.1:" + server.port());

      assertThat(result.failure(1)).contains("differs from the request");
      assertThat(result.json().get("calls").asLong()).isZero();
      assertThat(result.json().get("errors").asLong()).isPositive();
    } finally {
      server.shutdown(Duration.ZERO);
    }
  }

  private static Result bench(PinnedMembers members, String address, Object... flags) {
    return members
        .client("bench", address, "--size", 100, "--warmup", 0, "--duration", "400ms", "--json")
        .with(flags)
        .run();
  }
}
