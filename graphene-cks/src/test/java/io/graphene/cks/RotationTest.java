package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.call;
import static io.graphene.cks.Fleet.callOnce;
import static io.graphene.cks.Fleet.eventually;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.SealingSecret;
import io.graphene.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class RotationTest extends FleetTest {
  @Test
  void everyKindOfKeyRotatesUnderLoadWithNoFailedCall() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity orders = fleet.enrol("orders");
    AtomicReference<String> caller = new AtomicReference<>();
    GrapheneServer server =
        fleet.serve(
            fleet
                .echoBuilder(orders)
                .handle(
                    "who",
                    request -> {
                      caller.set(request.peer().keyId());
                      return Response.of("");
                    }));
    GrapheneClient open = fleet.client(checkout, server);
    GrapheneClient reconnecting =
        fleet.keep(
            Fleet.clientBuilder(checkout, server)
                .connectionPolicy(ConnectionPolicy.RECONNECT)
                .build());
    Receipt old = call(open).receipt().orElseThrow();

    try (Load load =
        new Load(
            () -> open.send(Request.of("who", "")),
            () -> call(reconnecting),
            () -> callOnce(checkout, server))) {
      for (int round = 2; round <= 3; round++) {
        assertThat(fleet.folder().rotateRoot()).isEqualTo(round);
        load.goOn();
        assertThat(fleet.admin().rotateSealingKey("orders")).isEqualTo(round);
        load.goOn();
        String client = Enrolment.rotate(checkout, List.of()).keyId();
        String instance = Enrolment.rotate(orders, List.of()).keyId();
        eventually(() -> assertThat(caller).hasValue(client));
        eventually(() -> assertThat(callOnce(checkout, server).peer().keyId()).isEqualTo(instance));
        load.goOn();
      }
    }

    TrustAnchor anchor = TrustAnchor.load(fleet.folder().trustFile());
    assertThat(old.verify(anchor)).isEqualTo(Receipt.Revocation.NOT_CHECKED);
    assertThat(
            callOnce(checkout, server)
                .receipt()
                .orElseThrow()
                .verify(TrustAnchor.load(dir.resolve("checkout"))))
        .isEqualTo(Receipt.Revocation.NOT_REVOKED);
  }

  @Test
  void peersAndTokensThatMissedTwoRootsStillWork() {
    fleet.init();
    Identity away = fleet.enrol("checkout");
    String token = fleet.admin().token("orders");
    fleet.keyServer().close();
    fleet.folder().rotateRoot();
    fleet.folder().rotateRoot();
    fleet.start(KeyServer.Settings.DEFAULT);

    callOnce(away, fleet.echo(Enrolment.enrol(dir.resolve("orders"), token)));

    eventually(() ->
        assertThat(new IdentityFolder(dir.resolve("checkout")).roots().newest().generation())
            .isEqualTo(3));
  }

  @Test
  void afterItsGraceAKeyStartsNoSessionButItsSessionsAndReceiptsStand() {
    SteppedClock clock = new SteppedClock();
    fleet.init(Duration.ofMinutes(1), clock);
    Identity checkout = fleet.enrol("checkout");
    Identity old = fleet.enrol("orders");
    GrapheneClient client = fleet.client(checkout, fleet.echo(old));
    Receipt receipt = call(client).receipt().orElseThrow();
    KeyDirectory directory = fleet.directory(checkout);
    Enrolment.rotate(old, List.of());
    assertThat(directory.record(id(old)).join().name()).isEqualTo("orders");

    clock.step(Duration.ofMinutes(2));

    eventually(() ->
        assertThat(failureOf(() -> directory.record(id(old)).join()))
            .hasMessageContaining("replaced"));
    assertThat(call(client).peer().keyId()).isEqualTo(old.keyId());
    fleet.admin().export().write(dir.resolve("export"));
    assertThat(receipt.verify(TrustAnchor.load(dir.resolve("export"))))
        .isEqualTo(Receipt.Revocation.NOT_REVOKED);
    fleet.admin().revoke("orders");
    fleet.admin().export().write(dir.resolve("export"));
    assertThat(receipt.verify(TrustAnchor.load(dir.resolve("export"))))
        .isEqualTo(Receipt.Revocation.REVOKED);
  }

  @Test
  void anIdentityThatWasLoadedBeforeARotationStartsWithTheNewKey() {
    Identity loadedLongAgo = fleet.init().enrol("checkout");
    fleet.folder().rotateRoot();
    fleet.keyServer().close();
    fleet.start(KeyServer.Settings.DEFAULT);
    Identity rotated = Enrolment.rotate(Identity.load(dir.resolve("checkout")), List.of());
    fleet.keyServer().close();

    assertThat(fleet.directory(loadedLongAgo).self().record().id()).isEqualTo(Fleet.id(rotated));
  }

  @Test
  void aHalfWrittenFileLeavesTheOldKeyInUse() throws IOException {
    fleet.init();
    Identity orders = fleet.enrol("orders");
    KeyDirectory directory = fleet.directory(orders);
    Path manifest = dir.resolve("orders/identity.json");
    byte[] whole = Files.readAllBytes(manifest);

    Files.write(manifest, Arrays.copyOf(whole, whole.length / 2));
    await()
        .during(Duration.ofMillis(1200))
        .atMost(Fleet.PATIENCE)
        .until(() -> directory.self().record().id().equals(id(orders)));
    assertThat(failureOf(() -> Identity.load(dir.resolve("orders"))))
        .hasMessageContaining("identity.json");

    Files.write(manifest, whole);
    Identity next = Enrolment.rotate(orders, List.of());
    eventually(() -> assertThat(directory.self().record().id()).isEqualTo(id(next)));
  }

  @Test
  void aClientThatMissedASealingKeyAsksAgain() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    callOnce(checkout, fleet.echo(fleet.enrol("orders")));
    // A recovery replaces sealing keys and announces nothing, and these outlast the client's.
    for (int i = 0; i < SealingSecret.KEPT; i++) {
      fleet.folder().recover();
    }

    callOnce(checkout, fleet.echo(fleet.enrol("orders", "fresh")));
  }

  @Test
  void aDiverseKeyServerEnrolsRotatesAndRefusesWeakerKeys() {
    fleet.init(null, Suite.DIVERSE_2, KeyServer.Settings.DEFAULT);
    String token = fleet.admin().token("checkout");
    assertThat(token.length()).isLessThan(320);
    Identity first = Enrolment.enrol(dir.resolve("checkout"), token);
    assertFails(
        Reason.NOT_ALLOWED, () -> Enrolment.rotate(first, Credentials.generateKeys(Suite.DEFAULT)));
    fleet.folder().rotateRoot();
    Identity checkout = Enrolment.rotate(first, List.of());
    GrapheneServer orders =
        fleet.serve(fleet.echoBuilder(fleet.enrol("orders")).suite(Suite.DIVERSE_2));

    Response response =
        call(fleet.keep(Fleet.clientBuilder(checkout, orders).suite(Suite.DIVERSE_2).build()));

    assertThat(
            response.receipt().orElseThrow().verify(TrustAnchor.load(fleet.folder().trustFile())))
        .isEqualTo(Receipt.Revocation.NOT_CHECKED);
  }

  @Test
  void aRotationDeletesTheKeysThatEarlierCrashesLeft() throws IOException {
    Identity orders = fleet.init().enrol("orders");
    Path folder = dir.resolve("orders");
    Path key = folder.resolve("key-" + orders.keyId() + ".pem");
    Path older = Files.copy(key, folder.resolve("key-" + "0".repeat(32) + ".pem"));
    Path draft = Files.copy(key, folder.resolve(".draft-1"));
    Path theirs = Files.copy(key, folder.resolve("key-mine.pem"));

    Enrolment.rotate(orders, List.of());

    assertThat(List.of(key, older, draft, theirs))
        .filteredOn(Files::exists)
        .containsExactly(theirs);
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root")
  void rootMayNotRotateAKeyThatItsOwnerThenCouldNotRead() throws IOException {
    Identity orders = fleet.init().enrol("orders");
    Files.setOwner(
        dir.resolve("orders/identity.json"),
        dir.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));

    assertThat(failureOf(() -> Enrolment.rotate(orders, List.of())))
        .hasMessageContaining("run this as nobody");
    assertThat(fleet.admin().members("orders")).hasSize(1);
    assertThat(dir.resolve("orders/pending.pem")).doesNotExist();
  }

  @Test
  void aRetiredRootsKeysLeaveTheDatabasesFilesWhileItRuns() throws Exception {
    fleet.init();
    String sealed;
    try (Connection database = fleet.connectToDatabase();
        ResultSet row = database.createStatement().executeQuery("SELECT signing_keys FROM roots")) {
      sealed = row.getString(1);
    }
    assertThat(databaseFiles()).contains(sealed);

    fleet.folder().rotateRoot();

    assertThat(databaseFiles().contains(sealed)).isFalse();
  }

  // By another process, since closing a file here would drop this process's locks on it.
  private String databaseFiles() throws Exception {
    return Tools.run("sh", "-c", "cat \"$0\"/keys.db* | tr -cd '[:print:]'", fleet.folder().path())
        .ok();
  }
}
