package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.callOnce;
import static io.graphene.cks.Fleet.eventually;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.TrustFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class BackupTest extends FleetTest {
  @Test
  void anOlderBackupRevivesNoKeyAndTheFleetComesBack() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity thief = fleet.enrol("thief");
    Identity later = fleet.enrol("later");
    Identity orders = fleet.enrol("orders");
    String token = fleet.admin().token("thief");
    KeyDirectory peer = fleet.directory(orders);
    fleet.folder().backUp(dir.resolve("backup"), true);
    Identity lost = fleet.enrol("lost");
    fleet.admin().revoke("thief");
    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(thief))));
    fleet.keyServer().close();

    ServerFolder restored = new ServerFolder(dir.resolve("restored"));
    restored.restore(dir.resolve("backup"), null, null);
    fleet.start(restored, KeyServer.Settings.DEFAULT);
    fleet.admin().revoke("later");

    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(later))));
    GrapheneServer restarted = fleet.echo(orders);
    assertFails(Reason.REVOKED, () -> callOnce(thief, restarted));
    assertFails(Reason.BAD_TOKEN, () -> Enrolment.enrol(dir.resolve("again"), token));
    callOnce(checkout, restarted);
    assertThat(fleet.enrol("lost").keyId()).isEqualTo(lost.keyId());
    assertThat(fleet.admin().revokeAgain(TrustFile.loadServer(dir.resolve("orders"))))
        .contains(thief.keyId());
    assertThat(fleet.admin().members("thief"))
        .extracting(Call.Member::state)
        .containsExactly("revoked");
  }

  @Test
  void aFeedThatGoesBackwardsIsRefusedUntilTheOperatorRecovers() throws IOException {
    fleet.init();
    Identity thief = fleet.enrol("thief");
    Identity other = fleet.enrol("other");
    Identity orders = fleet.enrol("orders").withStalenessLimit(Duration.ofSeconds(2));
    Path database = fleet.folder().path().resolve("keys.db");
    fleet.keyServer().close();
    byte[] snapshot = Files.readAllBytes(database);
    fleet.start(KeyServer.Settings.DEFAULT);
    KeyDirectory peer = fleet.directory(orders);
    fleet.admin().revoke("thief");
    eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(thief))));
    fleet.keyServer().close();

    // The feed grows to its old length, with other entries.
    Files.write(database, snapshot);
    fleet.start(KeyServer.Settings.DEFAULT);
    fleet.admin().revoke("other");

    eventually(
        () -> assertThat(peer.revocationAge().orElseThrow()).isGreaterThan(Duration.ofSeconds(3)));
    assertFails(Reason.STALE_TRUST, () -> peer.checkStanding(id(orders)));
    fleet.folder().recover();
    eventually(() -> peer.checkStanding(id(orders)));
    assertFails(Reason.REVOKED, () -> peer.checkStanding(id(thief)));
    assertFails(Reason.REVOKED, () -> peer.checkStanding(id(other)));
  }

  @Test
  void aBadBackupOrMasterKeyChangesNothing() throws IOException {
    fleet.init();
    Path backup = dir.resolve("backup");
    fleet.folder().backUp(backup, false);
    byte[] whole = Files.readAllBytes(backup);
    Path cut = Files.write(dir.resolve("cut"), Arrays.copyOf(whole, whole.length - 3));
    Path wrongKey =
        Files.writeString(dir.resolve("key"), Base64.getEncoder().encodeToString(new byte[32]));
    Path rightKey = fleet.folder().path().resolve("master.key");
    ServerFolder target = new ServerFolder(dir.resolve("target"));

    assertThat(failureOf(() -> target.restore(cut, null, rightKey)))
        .hasMessageContaining("damaged");
    assertThat(failureOf(() -> target.restore(backup, null, null)))
        .hasMessageContaining("--master-key");
    assertThat(failureOf(() -> target.restore(backup, null, wrongKey)))
        .hasMessageContaining("does not open");
    assertThat(target.path()).doesNotExist();
    assertThat(failureOf(() -> fleet.folder().restore(backup, null, rightKey)))
        .hasMessageContaining("never overwritten");
    assertThat(failureOf(() -> fleet.folder().backUp(backup, true)))
        .hasMessageContaining("never overwritten");
    target.restore(backup, null, rightKey);
  }
}
