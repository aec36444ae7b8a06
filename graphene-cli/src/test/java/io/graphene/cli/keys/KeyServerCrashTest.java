package io.graphene.cli.keys;

import static io.graphene.cli.harness.Cli.graphene;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.cks.KeyServer;
import io.graphene.cks.ServerFolder;
import io.graphene.cli.harness.Running;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.internal.netty.Address;
import io.graphene.testing.Background;
import io.graphene.testing.Postgres;
import io.graphene.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyServerCrashTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path dir;

  private final List<String> acknowledged = new CopyOnWriteArrayList<>();

  @Test
  void aReplicaKilledUnderLoadFailsNoRequestAndLosesNoChange() throws Exception {
    try (Postgres postgres = Postgres.start();
        Running doomed = startChild(postgres.jdbcUrl());
        KeyServer survivor =
            KeyServer.start(cks(), KeyServer.Settings.DEFAULT.at(new Address("127.0.0.1", 0)));
        Admin admin =
            new Admin(
                admin()
                    .withKeyServers(doomed.address(), Address.of(survivor.address()).toString()))) {
      CompletableFuture<Void> load = Background.run(() -> enrolAndRevoke(admin, 8));
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(7))
          .until(() -> acknowledged.size() >= 4 || load.isDone());

      doomed.kill();

      load.join();
      assertAllSurvive(admin);
    }
  }

  @Test
  void acknowledgedChangesSurviveAFullDiskAndAKill() throws Exception {
    Path prlimit = Tools.find("prlimit");
    Set<ProcessHandle> others = ProcessHandle.current().children().collect(Collectors.toSet());
    try (Running server = startChild(null);
        Admin admin = new Admin(admin())) {
      long pid =
          ProcessHandle.current()
              .children()
              .filter(child -> !others.contains(child))
              .findAny()
              .orElseThrow()
              .pid();
      enrolAndRevoke(admin, 2);

      // The database's log can grow by no more than part of a page.
      Tools.run(
              prlimit,
              "--pid",
              pid,
              "--fsize=" + (Files.size(cks().resolve("keys.db-wal")) + 100) + ":")
          .ok();
      assertThat(reasonOf(() -> admin.token("refused"))).isEqualTo(Reason.KEY_SERVER_UNAVAILABLE);
      assertAllSurvive(admin);
      Tools.run(prlimit, "--pid", pid, "--fsize=unlimited:").ok();

      CompletableFuture<Void> load = Background.run(() -> enrolAndRevoke(admin, 10_000));
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(7))
          .until(() -> acknowledged.size() >= 6 || load.isDone());
      assertThat(load).isNotDone();
      server.kill();
      assertThat(reasonOf(load::join)).isEqualTo(Reason.KEY_SERVER_UNAVAILABLE);
    }
    try (KeyServer restarted = KeyServer.start(cks(), KeyServer.Settings.DEFAULT);
        Admin admin = restarted.admin()) {
      assertAllSurvive(admin);
      assertThat(admin.audit(0)).noneMatch(event -> event.detail().contains("refused"));
    }
  }

  private Running startChild(String database) {
    new ServerFolder(cks()).init(List.of(new Address("127.0.0.1", 0)), database, Suite.DEFAULT);
    Running server = graphene("cks", "run", "--dir", cks()).child().start();
    server.port();
    return server;
  }

  private void enrolAndRevoke(Admin admin, int count) {
    for (int i = 0; i < count; i++) {
      String name = "member" + acknowledged.size();
      Identity member = Enrolment.enrol(dir.resolve(name), admin.token(name));
      acknowledged.addAll(admin.revoke(member.keyId()));
    }
  }

  private void assertAllSurvive(Admin admin) {
    assertThat(admin.members(null))
        .filteredOn(member -> member.state().equals("revoked"))
        .extracting(Call.Member::keyId)
        .containsAll(acknowledged);
  }

  private Identity admin() {
    return Identity.load(cks().resolve("admin"));
  }

  private Path cks() {
    return dir.resolve("cks");
  }
}
