package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.eventually;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.internal.call.Failures;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.testing.Background;
import io.graphene.testing.Postgres;
import io.graphene.testing.Relay;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicasTest {
  @TempDir Path dir;

  @Test
  void replicasShareOnePostgresqlDatabase() throws Exception {
    try (Postgres postgres = Postgres.start();
        Relay toDatabase = new Relay(postgres.port());
        Fleet fleet = new Fleet(dir)) {
      // Defaults that would lose changes, or fail those that race.
      String lax = "-c synchronous_commit=off -c default_transaction_isolation=serializable";
      String url =
          postgres.jdbcUrl() + "&options=" + URLEncoder.encode(lax + " -c search_path=keys", UTF_8);
      try (Connection database = DriverManager.getConnection(url)) {
        database.createStatement().execute("CREATE SCHEMA keys");
      }
      fleet.init(url, Suite.DEFAULT, KeyServer.Settings.DEFAULT);
      KeyServer second = fleet.keep(replica(fleet, ":" + postgres.port(), ":" + toDatabase.port()));
      List<Address> both =
          List.of(Address.of(second.address()), Address.of(fleet.keyServer().address()));

      changesAreSynchronousAndGoWhereTheUrlSays(fleet, url);
      onlyOneOfManyRacersGetsAOneUseToken(fleet, both);
      aRevocationReachesAPeerOfTheOtherReplica(fleet, both.get(0));
      aReplicaThatLosesItsDatabaseSendsItsPeersOn(fleet, second, both, toDatabase);
      aBackupRestoresIntoSqlite(fleet);
      assertThat(
              failureOf(
                  () -> new ServerFolder(dir.resolve("again")).init(both, url, Suite.DEFAULT)))
          .hasMessageContaining("already holds a key server");
      assertThat(dir.resolve("again")).doesNotExist();
    }
  }

  private KeyServer replica(Fleet fleet, String port, String relayed) throws IOException {
    Path first = fleet.folder().path();
    Path copy = Files.createDirectory(dir.resolve("replica"));
    Files.copy(first.resolve("master.key"), copy.resolve("master.key"));
    Files.writeString(
        copy.resolve("cks.json"),
        Files.readString(first.resolve("cks.json")).replace(port + "/", relayed + "/"));
    return KeyServer.start(copy, KeyServer.Settings.DEFAULT.at(new Address("127.0.0.1", 0)));
  }

  private static void changesAreSynchronousAndGoWhereTheUrlSays(Fleet fleet, String url)
      throws SQLException {
    try (Connection database = DriverManager.getConnection(url);
        Statement sql = database.createStatement()) {
      sql.execute(
          "ALTER TABLE keys.tokens ADD CONSTRAINT durable"
              + " CHECK (current_setting('synchronous_commit') = 'on')");

      assertThat(fleet.admin().token("durable")).startsWith(JoinToken.PREFIX);
    }
  }

  private void onlyOneOfManyRacersGetsAOneUseToken(Fleet fleet, List<Address> both) {
    for (int round = 0; round < 5; round++) {
      String name = "racer" + round;
      JoinToken token = JoinToken.parse(fleet.admin().token(name));
      List<CompletableFuture<Object>> racers = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        JoinToken aimed =
            new JoinToken(
                List.of(both.get(i % 2)), token.greeter(), token.rootHash(), token.secret());
        Path folder = dir.resolve(name + "-" + i);
        racers.add(
            Background.call(() -> Enrolment.enrol(folder, aimed.encode()))
                .handle((identity, failure) ->
                    failure == null ? identity.name() : Failures.typed(failure).reason()));
      }
      assertThat(racers.stream().map(CompletableFuture::join))
          .containsExactlyInAnyOrder(name, Reason.BAD_TOKEN, Reason.BAD_TOKEN, Reason.BAD_TOKEN);
      assertThat(fleet.admin().members(name)).hasSize(1);
    }
  }

  private static void aRevocationReachesAPeerOfTheOtherReplica(Fleet fleet, Address second) {
    KeyDirectory peer = fleet.directory(fleet.enrol("peer").withKeyServers(second.toString()));
    fleet.folder().rotateRoot();
    Identity victim = fleet.enrol("victim");
    fleet.admin().revoke("victim");
    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(victim))));
  }

  private static void aReplicaThatLosesItsDatabaseSendsItsPeersOn(
      Fleet fleet, KeyServer second, List<Address> both, Relay toDatabase) {
    Identity member =
        fleet.enrol("mover").withKeyServers(both.get(0).toString(), both.get(1).toString());
    Admin onSecond =
        fleet.keep(
            new Admin(
                Identity.load(fleet.folder().adminFolder())
                    .withKeyServers(both.get(0).toString(), both.get(1).toString())));
    KeyDirectory peer = fleet.directory(member);
    Identity victim = fleet.enrol("next");
    onSecond.members("next");

    toDatabase.close();
    eventually(() -> assertThat(second.isReady()).isFalse());
    assertThat(onSecond.revoke("next")).containsExactly(victim.keyId());

    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(victim))));
  }

  private void aBackupRestoresIntoSqlite(Fleet fleet) {
    List<Call.Member> members = fleet.admin().members(null);
    List<Call.Event> events = fleet.admin().audit(0);
    fleet.folder().backUp(dir.resolve("backup"), true);
    fleet.keyServer().close();
    ServerFolder restored = new ServerFolder(dir.resolve("restored"));
    restored.restore(dir.resolve("backup"), null, null);
    fleet.start(restored, KeyServer.Settings.DEFAULT);

    assertThat(fleet.admin().members(null)).containsAll(members).hasSize(members.size() + 1);
    assertThat(fleet.admin().audit(0)).containsAll(events);
  }
}
