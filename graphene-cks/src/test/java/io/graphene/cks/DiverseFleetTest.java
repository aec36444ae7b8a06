package io.graphene.cks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.json.Json;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.PinnedDirectory;
import io.graphene.internal.trust.PinnedIdentity;
import io.graphene.internal.trust.Pins;
import io.graphene.internal.trust.Root;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiverseFleetTest extends FleetTest {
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
  void lessDiverseMembersShareAKeyServerAndKeepTheirDiversityWhenTheyRotate() {
    fleet.init(null, Suite.DIVERSE_3, KeyServer.Settings.DEFAULT);
    GrapheneServer server =
        fleet.serve(
            fleet.echoBuilder(fleet.enrol("orders")).suite(Suite.DEFAULT).suite(Suite.DIVERSE_2));

    for (Suite suite : List.of(Suite.DEFAULT, Suite.DIVERSE_2)) {
      JoinToken token = JoinToken.parse(fleet.admin().token(suite.name()));
      Identity first = Enrolment.enrol(fleet.dir.resolve(suite.name()), token, suite, List.of());
      Suite other = suite.equals(Suite.DEFAULT) ? Suite.DIVERSE_2 : Suite.DEFAULT;
      assertThatThrownBy(() -> Enrolment.rotate(first, Credentials.generateKeys(other)))
          .hasMessageContaining("keeps the root keys as diverse as they are");
      Identity member = Enrolment.rotate(first, List.of());
      GrapheneClient client = fleet.keep(Fleet.clientBuilder(member, server).suite(suite).build());

      assertThat(EnrolledIdentity.of(member).credentials().keys())
          .hasSameSizeAs(((SuiteSpec) suite).rootKeys());
      assertThat(Fleet.call(client).receipt().orElseThrow().suite()).isEqualTo(suite);
    }
  }

  @Test
  void keysMoreDiverseThanTheKeyServersAreRefusedAndTheTokenIsKept() {
    fleet.init(null, Suite.DIVERSE_2, KeyServer.Settings.DEFAULT);
    JoinToken token = JoinToken.parse(fleet.admin().token("orders"));
    Path folder = fleet.dir.resolve("orders");

    assertThatThrownBy(() -> Enrolment.enrol(folder, token, Suite.DIVERSE_3, List.of()))
        .hasMessageContaining("whose suite is diverse-2");
    assertThat(Enrolment.enrol(folder, token, null, List.of()).name()).isEqualTo("orders");
  }

  @ParameterizedTest
  @CsvSource({"default, must be called in the suite diverse-2", "diverse-2, members"})
  void aDiverseKeyServerServesItsAdminOnlyInItsOwnSuite(String suite, String answer) {
    fleet.init(null, Suite.DIVERSE_2, KeyServer.Settings.DEFAULT);
    EnrolledIdentity admin = EnrolledIdentity.of(Identity.load(fleet.dir.resolve("cks/admin")));
    Root root = admin.roots().newest();
    Proposal proposal = new Proposal(Names.KEY_SERVER, SuiteSpec.parse(suite), false);
    GrapheneClient client =
        fleet.keep(
            new ClientRuntime(
                new PinnedDirectory(
                    new PinnedIdentity(admin.credentials(), X25519Key.generate()),
                    new Pins(List.of(new Pins.Member(root.record(), root.sealingKey())))),
                Clock.systemUTC(),
                ClientSettings.of(proposal, ConnectionPolicy.KEEP_OPEN),
                List.of(new Address("127.0.0.1", fleet.keyServer().address().getPort())),
                Resolver.SYSTEM));

    Response response =
        client.send(
            Request.of(Call.MEMBERS.method(), Json.write(new Call.MemberQuery("", "", ""))));

    assertThat(response.text()).contains(answer);
    assertThat(response.status() == Call.REFUSED).isEqualTo(suite.equals("default"));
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
