package io.graphene.cli.formats;

import static io.graphene.Receipt.Revocation.NOT_CHECKED;
import static io.graphene.Receipt.Revocation.NOT_REVOKED;
import static io.graphene.Receipt.Revocation.REVOKED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.cks.KeyServer;
import io.graphene.cli.harness.Cli;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.files.Disk;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.JoinToken;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses what version 1 stored. If one of these fails, mend the code and never the sample. */
class StoredFormatsTest {
  private static final String ORDERS = "a141631274aa1d2b4b639e553dbe0c46";
  private static final String CHECKOUT = "61ce8611cfcfacf3a0aa5ff9d2c3e74e";
  private static final String THIEF = "c24602b7dd855ad8a5f3e10eacc03fa1";
  private static final byte[] HELLO = "hello".getBytes(UTF_8);

  @TempDir Path dir;

  @BeforeEach
  void copySamples() throws IOException {
    Samples.copyTo(dir);
  }

  @Test
  void aReceiptVerifiesUnderEachKindOfTrustFile() {
    Receipt receipt = receipt(dir.resolve("receipt.json"));

    assertThat(receipt.verify(anchor("key-server/trust.json"))).isEqualTo(NOT_CHECKED);
    assertThat(receipt.verify(anchor("export.json"))).isEqualTo(NOT_REVOKED);
    assertThat(receipt.verify(anchor("checkout"))).isEqualTo(NOT_REVOKED);
    assertThat(receipt.signer().keyId()).isEqualTo(ORDERS);
    assertThat(receipt.recipient().keyId()).isEqualTo(CHECKOUT);
    assertThat(receipt.matchesRequest(HELLO) && receipt.matchesResponse(HELLO)).isTrue();
  }

  @Test
  void aReceiptOfFourLayersVerifiesUnderPins() {
    Receipt receipt = receipt(dir.resolve("receipt-diverse-4.json"));

    assertThat(receipt.verify(anchor("pins.json"))).isEqualTo(NOT_CHECKED);
    assertThat(receipt.suite()).isEqualTo(Suite.DIVERSE_4);
    assertThat(receipt.matchesRequest(HELLO) && receipt.matchesResponse(HELLO)).isTrue();
  }

  @Test
  void anInstancesStoredReceiptsKeepTheirIdsAndEveryListKnowsTheRevokedSigner() throws IOException {
    List<Path> files;
    try (Stream<Path> stored = Files.list(dir.resolve("receipts"))) {
      files = stored.toList();
    }
    assertThat(files).hasSize(2);

    for (Path file : files) {
      Receipt receipt = receipt(file);
      boolean stolen = receipt.signer().keyId().equals(THIEF);
      assertThat(file).hasFileName(receipt.id() + ".json");
      assertThat(receipt.headers()).isEqualTo(stolen ? Map.of() : Map.of("trace", "7f3a"));
      assertThat(List.of("export.json", "orders", "checkout"))
          .map(list -> receipt.verify(anchor(list)))
          .containsOnly(stolen ? REVOKED : NOT_REVOKED);
    }
  }

  @Test
  void pinnedIdentitiesStillCallEachOther() {
    TrustAnchor pins = anchor("pins.json");
    GrapheneServer server = echo(load("pinned-vault")).pinnedKeys(pins).start();
    try {
      for (String caller : List.of("pinned-auditor", "pinned-paper")) {
        assertThat(call(client(load(caller), "lab/vault", server).pinnedKeys(pins)))
            .isEqualTo("ee1e942e9da9f58d3246f0e3cc8a8503");
      }
    } finally {
      server.shutdown(Duration.ZERO);
    }
  }

  @Test
  void enrolledIdentitiesCallEachOtherOnTheirCachesAlone() throws IOException {
    // Bound but not listening, so the key server is down and no other program has its port.
    try (Socket down = new Socket()) {
      down.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String nowhere = "127.0.0.1:" + down.getLocalPort();

      assertOrdersAnswers(
          justHeardFrom("orders").withKeyServers(nowhere),
          justHeardFrom("checkout").withKeyServers(nowhere));
    }
  }

  @Test
  void theDatabaseServesItsMembersAndTakesItsToken() throws Exception {
    Samples.update(dir, "UPDATE tokens SET expires = " + Long.MAX_VALUE);
    JoinToken token = JoinToken.parse(Files.readString(dir.resolve("newcomer.token")));
    assertThat(token.keyServers()).containsExactly(Address.parse("127.0.0.1:42529"));

    try (KeyServer server = start("key-server")) {
      Address address = Address.of(server.address());
      assertHoldsTheFleet(server);
      JoinToken moved =
          new JoinToken(List.of(address), token.greeter(), token.rootHash(), token.secret());
      Identity newcomer = Enrolment.enrol(dir.resolve("newcomer"), moved.encode());

      assertOrdersAnswers(ordersWithOnlyItsKeys(server), newcomer);
    }
  }

  @Test
  void theBackupRestoresTheSameKeyServer() throws IOException {
    Cli.graphene("cks", "restore", "--dir", dir.resolve("restored"), dir.resolve("keys.backup"))
        .run()
        .ok();

    try (KeyServer server = start("restored")) {
      assertHoldsTheFleet(server);
      assertOrdersAnswers(ordersWithOnlyItsKeys(server), at(server, load("checkout")));
    }
  }

  private void assertHoldsTheFleet(KeyServer server) throws IOException {
    try (Admin admin = new Admin(at(server, load("key-server/admin")))) {
      assertThat(admin.members(null))
          .extracting(Call.Member::keyId, Call.Member::state)
          .contains(tuple(ORDERS, "active"), tuple(CHECKOUT, "active"), tuple(THIEF, "revoked"));
      assertThat(admin.audit(0).get(10).detail()).isEqualTo("root 2");
      admin.export().write(dir.resolve("new-export.json"));
    }
    try (Stream<Path> stored = Files.list(dir.resolve("receipts"))) {
      assertThat(stored.toList())
          .map(file -> receipt(file).verify(anchor("new-export.json")))
          .containsExactlyInAnyOrder(REVOKED, NOT_REVOKED);
    }
  }

  /** Sets the date in its cache to now, since the sample's own only grows staler. */
  private Identity justHeardFrom(String folder) throws IOException {
    Path heard = dir.resolve(folder + "/cache/heard.json");
    String now = "\"time\":" + System.currentTimeMillis();
    Files.writeString(heard, Files.readString(heard).replaceFirst("\"time\":\\d+", now));
    return load(folder);
  }

  /** Takes its sealing keys away, so that it must get them out of the key server's vault. */
  private Identity ordersWithOnlyItsKeys(KeyServer server) throws IOException {
    Files.delete(dir.resolve("orders/sealing.json"));
    return at(server, load("orders"));
  }

  private static void assertOrdersAnswers(Identity orders, Identity caller) {
    GrapheneServer server = echo(orders).start();
    try {
      assertThat(call(client(caller, "prod/orders", server))).isEqualTo(ORDERS);
    } finally {
      server.shutdown(Duration.ZERO);
    }
  }

  /** Returns the id of the key that answered. */
  private static String call(GrapheneClient.Builder builder) {
    try (GrapheneClient client = builder.build()) {
      Response response = client.send(Request.of("echo", HELLO));
      assertThat(response.body()).isEqualTo(HELLO);
      return response.peer().keyId();
    }
  }

  private static GrapheneServer.Builder echo(Identity identity) {
    return GrapheneServer.builder(identity)
        .host("127.0.0.1")
        .port(0)
        .allow("*")
        .handle("echo", request -> Response.of(request.body()));
  }

  private static GrapheneClient.Builder client(Identity caller, String name, GrapheneServer at) {
    return GrapheneClient.builder(caller).target(name + "@127.0.0.1:" + at.port());
  }

  private KeyServer start(String folder) {
    return KeyServer.start(
        dir.resolve(folder), KeyServer.Settings.DEFAULT.at(new Address("127.0.0.1", 0)));
  }

  // The address in the samples is not this test's to call.
  private static Identity at(KeyServer server, Identity identity) {
    return identity.withKeyServers(Address.of(server.address()).toString());
  }

  private Identity load(String folder) {
    return Identity.load(dir.resolve(folder));
  }

  private TrustAnchor anchor(String path) {
    return TrustAnchor.load(dir.resolve(path));
  }

  private static Receipt receipt(Path file) {
    return Receipt.parse(Disk.read(file, Disk.SMALL));
  }
}
