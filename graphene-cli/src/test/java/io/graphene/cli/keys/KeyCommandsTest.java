package io.graphene.cli.keys;

import static io.graphene.cli.harness.Cli.graphene;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.cli.harness.Cli;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyCommandsTest {
  @TempDir Path dir;

  @Test
  void anOperatorEnrolsVerifiesRotatesAndRevokes() throws IOException {
    Path cks = dir.resolve("key server?#%");
    Path admin = cks.resolve("admin");
    graphene("cks", "init", "--dir", cks, "--address", "127.0.0.1:0").run().ok();
    try (Running server = graphene("cks", "run", "--dir", cks).start()) {
      server.port();
      for (String name : List.of("orders", "checkout")) {
        String token = graphene("token", name, "--identity", admin).run().ok().out();
        Path file = Files.writeString(dir.resolve("token"), "\uFEFF" + token.replace("\n", "\r\n"));
        graphene("enroll", "--identity", dir.resolve(name), "--token-file", file).run().ok();
        graphene("enroll", "--identity", dir.resolve(name), "--token-file", "-")
            .input(token)
            .run()
            .ok();
      }
      assertThat(
              graphene(
                      "enroll",
                      "--identity",
                      dir.resolve("late"),
                      "--token-file",
                      dir.resolve("token"))
                  .run()
                  .failure(1))
          .contains("spent");
      String key =
          graphene("whoami", "--identity", dir.resolve("orders"), "--json")
              .run()
              .ok()
              .json()
              .get("keyId")
              .asString();
      assertThat(graphene("keys", "list", "orders", "--identity", admin).run().ok().out())
          .startsWith(key + "  active");

      Cli verify =
          graphene(
              "receipt",
              "verify",
              receipt("orders", "checkout", null),
              "--trust",
              cks.resolve("trust.json"));
      graphene("keys", "rotate", "--identity", dir.resolve("orders")).run().ok();
      graphene("cks", "rotate", "--dir", cks).run().ok();
      assertThat(verify.run().ok().out()).contains("revocation not checked", key);

      Path stale =
          Files.write(
              dir.resolve("stale"),
              graphene("keys", "export", "--identity", admin).run().ok().bytes());
      assertThat(graphene("keys", "revoke", key, "--identity", admin).run().ok().out().lines())
          .hasSize(2);
      Path export =
          Files.write(
              dir.resolve("export"),
              graphene("keys", "export", "--identity", admin).run().ok().bytes());
      Result revoked = verify.with("--revocations", export, "--json").run();
      assertThat(revoked.code()).isEqualTo(1);
      assertThat(revoked.json().get("revocation").asString()).isEqualTo("revoked");
      Cli withBoth = graphene("receipt", "verify", dir.resolve("receipt"), "--trust", export);
      assertThat(withBoth.with("--revocations", stale).run().failure(1)).contains("revoked");
      assertThat(graphene("keys", "audit", "--identity", admin).run().ok().out())
          .contains("revoke: orders " + key);
      graphene("cks", "backup", "--dir", cks, dir.resolve("backup")).run().ok();
      graphene("cks", "restore", "--dir", dir.resolve("restored"), dir.resolve("backup"))
          .run()
          .ok();
    }
  }

  @Test
  void pinnedKeysWorkFromFilesWithTwoInstancesOfOneName() throws IOException {
    Path pins = dir.resolve("pins.json");
    graphene("identity", "create", "orders", "--identity", dir.resolve("one")).run().ok();
    graphene(
            "identity",
            "create",
            "orders",
            "--identity",
            dir.resolve("two"),
            "--like",
            dir.resolve("one"))
        .run()
        .ok();
    graphene("identity", "create", "checkout", "--identity", dir.resolve("checkout")).run().ok();
    graphene("identity", "pin", pins, dir.resolve("one"), dir.resolve("two")).run().ok();
    graphene("identity", "pin", pins, dir.resolve("checkout")).run().ok();
    Files.writeString(pins, "\uFEFF" + Files.readString(pins).replace("\n", "\r\n"));
    Path body = Files.writeString(dir.resolve("body"), "hello");

    for (String instance : List.of("one", "two")) {
      Path receipt = receipt(instance, "checkout", TrustAnchor.load(pins));
      assertThat(
              graphene(
                      "receipt",
                      "verify",
                      receipt,
                      "--trust",
                      pins,
                      "--request",
                      body,
                      "--response",
                      body)
                  .run()
                  .ok()
                  .out())
          .contains("matched: request, response");
      assertThat(
              graphene("receipt", "verify", receipt, "--trust", pins, "--response", pins)
                  .run()
                  .failure(1))
          .contains("not the response");
    }
    assertThat(
            graphene("identity", "create", "orders", "--identity", dir.resolve("one"))
                .run()
                .failure(1))
        .contains("never overwritten");
  }

  @Test
  void aMemberMadeLikeAnotherIsAsDiverse() {
    Identity.generate("orders", Suite.DIVERSE_2).save(dir.resolve("one"));
    Cli create = graphene("identity", "create", "orders", "--identity", dir.resolve("two"));
    create.with("--like", dir.resolve("one")).run().ok();

    assertThat(graphene("whoami", "--identity", dir.resolve("two")).run().ok().out())
        .contains("ed25519, ml-dsa-65");
  }

  @Test
  void aBroughtKeyThatIsTooFewForTheSuiteIsRefused() {
    Identity owner = Identity.generate("orders");
    owner.save(dir.resolve("owner"));
    Path key = dir.resolve("owner/key-" + owner.keyId() + ".pem");
    Cli create = graphene("identity", "create", "orders", "--identity", dir.resolve("new"));

    assertThat(create.with("--key", key, "--suite", "diverse-2").run().failure(2))
        .contains("diverse-2", "--key");
    assertThat(dir.resolve("new")).doesNotExist();
  }

  @Test
  void anUnreachableDatabaseGetsOneLineThatKeepsItsPasswordAndLeavesNothing() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    for (String url :
        List.of(
            "jdbc:postgresql://127.0.0.1:" + port + "/keys?user=u&password=hunter2",
            "postgres://u:hunter2@127.0.0.1:" + port + "/keys")) {
      assertThat(
              graphene(
                      "cks",
                      "init",
                      "--dir",
                      dir.resolve("cks"),
                      "--address",
                      "127.0.0.1:0",
                      "--database",
                      url)
                  .run()
                  .failure(1))
          .contains("database")
          .doesNotContain("hunter2");
      assertThat(dir.resolve("cks")).doesNotExist();
    }
  }

  @Test
  void aUrlThatTheDriverWouldLogIsRefusedFirst() {
    Path cks = dir.resolve("cks");
    String url = "jdbc:postgresql://127.0.0.1?password=hunter2";

    assertThat(
            graphene("cks", "init", "--dir", cks, "--address", "127.0.0.1:0", "--database", url)
                .child()
                .run()
                .failure(1))
        .contains("URL is not valid")
        .doesNotContain("hunter2");
  }

  private Path receipt(String instance, String caller, TrustAnchor pins) throws IOException {
    GrapheneServer.Builder serving =
        GrapheneServer.builder(Identity.load(dir.resolve(instance)))
            .host("127.0.0.1")
            .port(0)
            .allow("checkout")
            .handle("echo", request -> Response.of(request.body()));
    GrapheneServer server = (pins == null ? serving : serving.pinnedKeys(pins)).start();
    GrapheneClient.Builder calling =
        GrapheneClient.builder(Identity.load(dir.resolve(caller)))
            .target("orders@127.0.0.1:" + server.port());
    try (GrapheneClient client = (pins == null ? calling : calling.pinnedKeys(pins)).build()) {
      return Files.write(
          dir.resolve("receipt"),
          client.send(Request.of("echo", "hello")).receipt().orElseThrow().toJson());
    } finally {
      server.shutdown(Duration.ZERO);
    }
  }
}
