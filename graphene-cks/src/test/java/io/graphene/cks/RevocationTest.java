package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.call;
import static io.graphene.cks.Fleet.callOnce;
import static io.graphene.cks.Fleet.eventually;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.ConnectionPolicy;
import io.graphene.DatagramFlow;
import io.graphene.GrapheneException;
import io.graphene.GrapheneStream;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.TrustAnchor;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.FanOut;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.TrustFile;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevocationTest extends FleetTest {
  @Test
  void revokingACallerEndsItsCallsReconnectionsAndHandshakes() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity sibling = fleet.enrol("checkout", "sibling");
    GrapheneServer orders = fleet.echo(fleet.enrol("orders"));
    // These clients never hear of it, so the instance alone must shut them out.
    Identity deaf = checkout.withKeyServers(fleet.hungAddress());
    callOnce(checkout, orders);
    GrapheneClient open = fleet.client(deaf, orders);
    GrapheneClient reconnecting =
        fleet.keep(
            Fleet.clientBuilder(deaf, orders).connectionPolicy(ConnectionPolicy.RECONNECT).build());
    call(open);
    call(reconnecting);

    assertThat(fleet.admin().revoke(checkout.keyId())).containsExactly(checkout.keyId());

    eventually(() -> assertFails(Reason.REVOKED, () -> call(open)));
    assertFails(Reason.REVOKED, () -> call(reconnecting));
    assertFails(Reason.REVOKED, () -> callOnce(deaf, orders));
    callOnce(sibling, orders);
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkout", "orders"})
  void revokingEitherNameEndsAnOpenStreamInAnError(String name) throws IOException {
    fleet.init();
    GrapheneServer orders = fleet.echo(fleet.enrol("orders"));
    try (GrapheneStream stream = fleet.client(fleet.enrol("checkout"), orders).openStream("pipe")) {
      Fleet.bounce(stream);
      fleet.admin().revoke(name);
      assertThatThrownBy(() -> stream.input().read()).hasStackTraceContaining("revoked");
    }
    eventually(() -> assertThat(orders.isReady()).isEqualTo(!name.equals("orders")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "checkout"})
  void revokingEitherNameEndsUdpSessionsAndTheirReconnection(String name) {
    fleet.init();
    GrapheneServer orders =
        fleet.serve(
            fleet
                .echoBuilder(fleet.enrol("orders"))
                .udp()
                .handleDatagrams("flow", (flow, bytes) -> {}));
    GrapheneClient.Builder builder = Fleet.clientBuilder(fleet.enrol("checkout"), orders).udp();
    DatagramFlow flow =
        fleet.keep(builder.build()).openDatagrams(Request.of("flow", ""), bytes -> {});
    GrapheneClient reconnecting =
        fleet.keep(builder.connectionPolicy(ConnectionPolicy.RECONNECT).build());
    Fleet.call(reconnecting);

    fleet.admin().revoke(name);

    assertThat(flow.ended())
        .failsWithin(Fleet.PATIENCE)
        .withThrowableThat()
        .withStackTraceContaining("revoked");
    eventually(() ->
        assertThatThrownBy(() -> Fleet.call(reconnecting)).isInstanceOf(GrapheneException.class));
  }

  @Test
  void aPeerThatWasAwayCatchesUpBeforeItsFirstHandshake() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity rogue = fleet.enrol("orders");
    GrapheneServer orders = fleet.echo(rogue);
    callOnce(checkout, orders);
    orders.shutdown(Duration.ZERO);

    fleet.admin().revoke(rogue.keyId());

    KeyDirectory back = fleet.keep(Directories.open(checkout, null));
    assertThat(reasonOf(() -> back.record(id(rogue)).join())).isEqualTo(Reason.REVOKED);
    assertThat(back.sealingKey("orders").join().epoch()).isEqualTo(2);
  }

  @Test
  void aPeerThatIsFarBehindPagesThroughTheFeed() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    List<KeyId> keys =
        LongStream.range(0, FeedPage.MAX_ENTRIES + 5).mapToObj(i -> new KeyId(7, i)).toList();
    try (Store store = fleet.folder().openStore(Clock.systemUTC())) {
      store.change(change -> change.withdrawals().revokeKeys(keys, true));
    }
    fleet.directory(checkout);

    eventually(() ->
        assertThat(
                new IdentityFolder(dir.resolve("checkout")).revocations().orElseThrow().revoked())
            .isEqualTo(Set.copyOf(keys)));
    TrustFile export = fleet.admin().export();
    assertThat(export.feed()).hasSize(2);
    new TrustFile(1, export.roots(), export.feed().subList(0, 1), null).write(dir.resolve("part"));
    assertThat(failureOf(() -> TrustAnchor.load(dir.resolve("part"))))
        .hasMessageContaining("cut short");
  }

  @Test
  void revocationCoversRotatedKeysAndKeepsTheNewSealingKeyFromThem() {
    fleet.init();
    Identity first = fleet.enrol("orders");
    Identity second = Enrolment.rotate(first, List.of());
    Identity third = Enrolment.rotate(second, List.of());
    Identity sibling = fleet.enrol("orders", "sibling");

    assertThat(fleet.admin().revoke(second.keyId()))
        .containsExactlyInAnyOrder(first.keyId(), second.keyId(), third.keyId());

    assertThat(reasonOf(() -> fleet.directory(third).sealingSecret(2).join()))
        .isEqualTo(Reason.REVOKED);
    assertThat(fleet.directory(sibling).sealingSecret(2).join().publicValue())
        .isEqualTo(fleet.directory(sibling).sealingKey("orders").join().publicValue());
    assertFails(Reason.REVOKED, () -> Enrolment.rotate(third, List.of()));
  }

  @Test
  void revokingANameCancelsItsTokensButANewTokenWorks() {
    fleet.init();
    String token = fleet.admin().token("orders", Duration.ofHours(1), 5);
    Enrolment.enrol(dir.resolve("one"), token);

    fleet.admin().revoke("ORDERS");

    assertFails(Reason.BAD_TOKEN, () -> Enrolment.enrol(dir.resolve("two"), token));
    assertFails(Reason.REVOKED, () -> fleet.enrol("orders", "one"));
    callOnce(fleet.enrol("checkout"), fleet.echo(fleet.enrol("orders", "three")));
    assertFails(Reason.UNKNOWN_NAME, () -> fleet.admin().revoke("ordrs"));
    assertFails(Reason.UNKNOWN_KEY, () -> fleet.admin().revoke("0".repeat(32)));
  }

  @Test
  void aDiskThatHangsDelaysNoRevocation() {
    fleet.init();
    List<Identity> victims = List.of(fleet.enrol("first"), fleet.enrol("second"));
    KeyDirectory peer = fleet.directory(fleet.enrol("peer"));
    IdentityFolder folder = new IdentityFolder(dir.resolve("peer"));

    // While this thread holds the folder's lock, the peer's writes wait.
    folder.change(() -> {
      for (Identity victim : victims) {
        fleet.admin().revoke(victim.name());
        eventually(() -> assertFails(Reason.REVOKED, () -> peer.checkStanding(id(victim))));
      }
    });

    eventually(() -> assertThat(folder.revocations().orElseThrow().revoked()).hasSize(2));
  }

  @Test
  void aFanOutKeysEnrolledMembersWithOnePubAndDropsOneThatIsRevoked() {
    fleet.init();
    List<Identity> members = List.of(fleet.enrol("orders"), fleet.enrol("orders", "rogue"));
    List<GrapheneServer> servers = members.stream().map(fleet::echo).toList();
    String target =
        "orders@127.0.0.1:%d,127.0.0.1:%d".formatted(servers.get(0).port(), servers.get(1).port());
    FanOut fanOut =
        fleet.keep(
            FanOut.builder(GrapheneClient.builder(fleet.enrol("boss")).target(target)).build());
    List<Request> tasks = List.of(Request.of("echo", "a"), Request.of("echo", "b"));

    assertThat(fanOut.send(tasks))
        .extracting(each -> each.keying() + " " + each.response().peer().keyId())
        .containsExactly("SHARED " + members.get(0).keyId(), "SHARED " + members.get(1).keyId());

    fleet.admin().revoke(members.get(1).keyId());
    eventually(() -> assertFails(Reason.REVOKED, fanOut.send(tasks).get(1)::response));
    fanOut.rekey();

    var outcomes = fanOut.send(tasks);
    assertThat(outcomes.get(0).response().text()).isEqualTo("a");
    assertThat(outcomes.get(1).failure().orElseThrow().mayHaveRun()).isFalse();
  }
}
