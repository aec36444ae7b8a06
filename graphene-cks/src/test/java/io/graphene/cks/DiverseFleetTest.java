package io.graphene.cks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.trust.JoinToken;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiverseFleetTest {
  private Fleet fleet;

  @BeforeEach
  void open(@TempDir Path dir) {
    fleet = new Fleet(dir);
  }

  @AfterEach
  void close() {
    fleet.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"diverse-2", "diverse-4"})
  void membersEnrolCallAndAreRevoked(String name) {
    Suite suite = Suite.parse(name);
    fleet.init(null, suite, KeyServer.Settings.DEFAULT);
    GrapheneServer server =
        fleet.serve(fleet.echoBuilder(fleet.enrol("orders")).suite(suite).suite(Suite.DEFAULT));
    Identity caller = fleet.enrol("checkout");
    GrapheneClient client = fleet.keep(Fleet.clientBuilder(caller, server).suite(suite).build());

    Receipt receipt = Receipt.parse(Fleet.call(client).receipt().orElseThrow().toJson());

    assertThat(receipt.suite()).isEqualTo(suite);
    assertThat(receipt.verify(TrustAnchor.load(fleet.dir.resolve("checkout"))))
        .isEqualTo(Receipt.Revocation.NOT_REVOKED);
    assertThat(Fleet.callOnce(caller, server).receipt().orElseThrow().suite())
        .isEqualTo(Suite.DEFAULT);

    fleet.admin().revoke("checkout");

    Fleet.eventually(() -> Fleet.assertFails(Reason.REVOKED, () -> Fleet.call(client)));
  }

  @Test
  void keysMoreOrLessDiverseThanTheKeyServersAreRefusedAndTheTokenIsKept() {
    fleet.init(null, Suite.DIVERSE_2, KeyServer.Settings.DEFAULT);
    JoinToken token = JoinToken.parse(fleet.admin().token("orders"));
    Path folder = fleet.dir.resolve("orders");

    assertThatThrownBy(() -> Enrolment.enrol(folder, token, Suite.DEFAULT, List.of()))
        .hasMessageContaining("--suite diverse-2");
    assertThatThrownBy(() -> Enrolment.enrol(folder, token, Suite.DIVERSE_3, List.of()))
        .hasMessageContaining("whose suite is diverse-2");
    assertThat(Enrolment.enrol(folder, token, null, List.of()).name()).isEqualTo("orders");
  }

  @Test
  void anIdentityThatLacksARootKeyIsRefusedWhenItsClientOrServerIsBuilt() {
    Identity plain = fleet.init().enrol("orders");
    GrapheneServer server = fleet.echo(plain);

    for (Runnable build :
        List.<Runnable>of(
            Fleet.clientBuilder(plain, server).suite(Suite.DIVERSE_2)::build,
            fleet.echoBuilder(plain).suite(Suite.DEFAULT).suite(Suite.DIVERSE_2)::start)) {
      assertThatThrownBy(build::run)
          .hasMessageContaining("orders has no ml-dsa-65 root key")
          .hasMessageContaining("--suite diverse-2");
    }
  }
}
