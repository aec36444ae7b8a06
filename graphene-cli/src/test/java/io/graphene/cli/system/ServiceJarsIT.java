package io.graphene.cli.system;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.cli.harness.StatusPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An operator's first day, with every command a process of its own, started from the built jars.
 */
class ServiceJarsIT {
  private static final String ANY_PORT = "127.0.0.1:0";

  @TempDir Path folder;

  @Test
  void theThreeServiceJarsRunTheWholeSystem() throws IOException {
    Path cks = folder.resolve("cks");
    Path admin = cks.resolve("admin");
    jar("graphene-cks.jar", "init", "--dir", cks, "--address", ANY_PORT).run().ok();
    try (Running keyServer =
        jar("graphene-cks.jar", "cks", "run", "--dir", cks, "--status", ANY_PORT).start()) {
      keyServer.address();
      Path orders = enrol("prod/orders", admin);
      Path checkout = enrol("prod/checkout", admin);
      assertThat(graphene("whoami", "--identity", checkout).run().ok().out())
          .contains("prod/checkout");
      assertThat(graphene("keys", "list", "--identity", admin).run().ok().out())
          .contains("prod/orders", "prod/checkout");

      try (Running instance =
              jar("graphene-ci.jar", "--listen", ANY_PORT, "--allow", "prod/checkout", "--echo")
                  .with("--identity", orders, "--status", ANY_PORT)
                  .start();
          Running frontEnd =
              jar("graphene-cfe.jar", "--listen", ANY_PORT, "--instance", instance.address())
                  .start()) {
        String target = "prod/orders@" + frontEnd.address();
        callAndVerify(graphene("call", target, "--identity", checkout), cks);
        bench(graphene("bench", target, "--identity", checkout));
        StatusPages pages = new StatusPages(instance);
        assertThat(pages.metric("graphene_revocation_age_seconds")).isBetween(0.0, 600.0);
        assertThat(new StatusPages(keyServer).code("/readyz")).isEqualTo(200);

        graphene("keys", "revoke", "prod/checkout", "--identity", admin).run().ok();
        Cli revoked = graphene("call", target, "--identity", checkout);
        await()
            .atMost(60, SECONDS)
            .untilAsserted(() -> assertThat(revoked.run().failure(1)).contains("REVOKED"));

        for (Running service : List.of(frontEnd, instance, keyServer)) {
          assertThat(service.stop().ok().err()).doesNotContain("WARNING", "Exception", "SLF4J");
        }
      }
    }
  }

  @Test
  void aKeyServerWhoseSqliteCannotLoadNamesTheFix() {
    Path unusable = folder.resolve("missing");
    Cli init = Cli.graphene("init", "--dir", folder.resolve("cks"), "--address", ANY_PORT);

    Result result =
        init.fromJar(Path.of("target/graphene-cks.jar"), "-Dorg.sqlite.tmpdir=" + unusable).run();

    assertThat(result.failure(1))
        .contains("SQLite's native library", unusable.toString(), "-Djava.io.tmpdir=");
  }

  private Path enrol(String name, Path admin) throws IOException {
    Path identity = folder.resolve(name);
    Path token = folder.resolve("token");
    Files.write(token, graphene("token", name, "--identity", admin).run().ok().bytes());
    jar("graphene-ci.jar", "enroll", "--identity", identity, "--token-file", token).run().ok();
    return identity;
  }

  private void callAndVerify(Cli call, Path cks) throws IOException {
    Path receipt = folder.resolve("receipt.json");
    Result result = call.with("--receipt", receipt).input("order 42").run().ok();
    assertThat(result.out()).isEqualTo("order 42");
    assertThat(result.err()).isEmpty();

    Path body = Files.write(folder.resolve("body"), result.bytes());
    Cli verify = graphene("receipt", "verify", receipt, "--trust", cks.resolve("trust.json"));
    assertThat(verify.with("--request", body, "--response", body).run().ok().out())
        .contains("prod/orders");
  }

  private static void bench(Cli bench) {
    bench.with("--connection", "reconnect", "--size", 100, "--warmup", 0, "--duration", "300ms");
    assertThat(bench.with("--json").run().ok().json().get("calls").asLong()).isPositive();
  }

  private Cli graphene(Object... args) throws IOException {
    return jar("graphene.jar", args);
  }

  /** Runs a copy of a jar, in a folder where it has nothing beside it. */
  private Cli jar(String name, Object... args) throws IOException {
    Path copy = folder.resolve(name + ".alone").resolve(name);
    if (!Files.exists(copy)) {
      Files.createDirectories(copy.getParent());
      Files.copy(Path.of("target", name), copy);
    }
    return Cli.graphene(args).fromJar(copy);
  }
}
