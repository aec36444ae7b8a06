package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.id;
import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Admin;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.client.internal.directory.KeyServerLink;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.keyfile.KeyFile;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Names;
import io.graphene.testing.Background;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class EnrolmentTest extends FleetTest {
  @Test
  void aTokenCountsItsUsesAndExpires() {
    SteppedClock clock = new SteppedClock();
    fleet.init(Duration.ofMinutes(5), clock);
    String twice = fleet.admin().token("Prod/Orders", Duration.ofHours(1), 2);
    String brief = fleet.admin().token("orders", Duration.ofMinutes(1), 1);
    clock.step(Duration.ofMinutes(2));

    Identity first = Enrolment.enrol(dir.resolve("a"), twice);
    assertThat(Enrolment.enrol(dir.resolve("a"), twice).keyId()).isEqualTo(first.keyId());
    assertThat(Enrolment.enrol(dir.resolve("b"), "\uFEFF" + twice + "\r\n\r\n").name())
        .isEqualTo("prod/orders");

    assertThat(failureOf(() -> Enrolment.enrol(dir.resolve("c"), twice)))
        .hasMessageContaining("spent");
    assertThat(failureOf(() -> Enrolment.enrol(dir.resolve("c"), brief)))
        .hasMessageContaining("expired");
    assertThat(failureOf(() -> Enrolment.enrol(dir.resolve("c"), twice.substring(0, 150))))
        .hasMessageContaining("cut short");
    assertThat(dir.resolve("c")).doesNotExist();
    assertThat(fleet.admin().members("prod/orders")).hasSize(2);
  }

  @Test
  void afterALostReplyTheSameKeySucceedsAndAnotherIsRefused() throws SQLException {
    fleet.init();
    String token = fleet.admin().token("orders");
    // What a run leaves if the key server commits and its reply never arrives.
    List<SigningKey> keys = Credentials.generateKeys(Suite.DEFAULT);
    KeyFile.create(new IdentityFolder(dir.resolve("orders")).pendingKeyFile(), keys);
    KeyRecord issued;
    try (Store store = fleet.folder().openStore(Clock.systemUTC())) {
      issued =
          store.change(change ->
              change
                  .admissions()
                  .enrol(Signatures.publicHalves(keys), JoinToken.parse(token).hash()));
    }

    assertFails(Reason.BAD_TOKEN, () -> Enrolment.enrol(dir.resolve("other"), token));
    assertThat(id(Enrolment.enrol(dir.resolve("orders"), token))).isEqualTo(issued.id());
  }

  @Test
  void runsThatRaceForOneFolderEnrolOneKey() {
    fleet.init();
    String token = fleet.admin().token("orders", Duration.ofHours(1), 10);

    List<CompletableFuture<Identity>> runs =
        Stream.generate(() -> Background.call(() -> Enrolment.enrol(dir.resolve("orders"), token)))
            .limit(6)
            .toList();

    assertThat(runs.stream().map(run -> run.join().keyId()).distinct()).hasSize(1);
    assertThat(fleet.admin().members("orders")).hasSize(1);
  }

  @Test
  void aMemberCannotTakeAnotherNameOrActAsAdmin() {
    fleet.init();
    Identity member = fleet.enrol("admin");
    Admin pretender = fleet.keep(new Admin(member));

    assertFails(Reason.NOT_ALLOWED, () -> fleet.enrol("orders", "admin"));
    assertFails(Reason.NOT_ALLOWED, () -> fleet.admin().token(Names.ADMIN));
    assertFails(Reason.NOT_ALLOWED, () -> fleet.admin().token(Names.KEY_SERVER));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.token("orders"));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.revoke(member.keyId()));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.revoke("admin"));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.rotateSealingKey("admin"));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.members(null));
    assertFails(Reason.NOT_ALLOWED, () -> pretender.audit(0));
    assertThat(Identity.load(dir.resolve("admin")).name()).isEqualTo("admin");
  }

  @Test
  void aNewcomerMayOnlyEnrolAndARevokedAdminMayDoNothing() {
    fleet.init();
    EnrolledIdentity member = EnrolledIdentity.of(fleet.enrol("orders"));
    Credentials unknown = Credentials.newcomer(Credentials.generateKeys(Suite.DEFAULT));
    KeyServerLink link =
        fleet.keep(
            KeyServerLink.of(
                new EnrolledIdentity(
                    member.folder(),
                    unknown,
                    member.roots(),
                    member.keyServers(),
                    member.stalenessLimit())));

    assertThat(
            Stream.of(
                    link.call(Call.RECORDS, new Call.Keys(List.of(member.keyId()))),
                    link.call(Call.SEALING_SECRETS, new Call.Nothing()),
                    link.call(Call.FEED, new Call.FeedQuery(0, 0, 0)),
                    link.call(Call.REVOKE_NAME, new Call.Name("orders")))
                .map(answer -> reasonOf(answer::join)))
        .containsOnly(Reason.NOT_ALLOWED);

    Admin second = fleet.keep(new Admin(fleet.folder().addAdmin(dir.resolve("second"))));
    second.revoke(Identity.load(fleet.folder().adminFolder()).keyId());
    assertFails(Reason.REVOKED, () -> fleet.admin().token("orders"));
  }

  @Test
  void aTokenIsSentOnlyToTheRootThatItPins() {
    fleet.init();
    JoinToken real = JoinToken.parse(fleet.admin().token("orders"));
    JoinToken other = new JoinToken(real.keyServers(), real.greeter(), new byte[32], real.secret());

    assertFails(Reason.WRONG_SERVER, () -> Enrolment.enrol(dir.resolve("orders"), other.encode()));
    Enrolment.enrol(dir.resolve("orders"), real.encode());
  }

  @Test
  void aStrangerWithNoTokenNeverQueuesToChangeTheDatabase() throws SQLException {
    fleet.init();
    JoinToken real = JoinToken.parse(fleet.admin().token("orders"));
    JoinToken guess =
        new JoinToken(real.keyServers(), real.greeter(), real.rootHash(), new Secret(new byte[32]));

    try (Connection writer = fleet.connectToDatabase()) {
      writer.createStatement().execute("BEGIN IMMEDIATE");

      assertFails(Reason.BAD_TOKEN, () -> Enrolment.enrol(dir.resolve("orders"), guess.encode()));
    }
  }

  @Test
  void aKeyThatEnrolsJustAfterAMissIsFoundAtOnce() {
    fleet.init();
    KeyDirectory directory = fleet.directory(fleet.enrol("orders"));
    List<SigningKey> keys = Credentials.generateKeys(Suite.DEFAULT);
    KeyId key = KeyId.of(Signatures.publicHalves(keys));
    JoinToken token = JoinToken.parse(fleet.admin().token("checkout"));
    assertThat(reasonOf(() -> directory.record(key).join())).isEqualTo(Reason.UNKNOWN_KEY);

    Enrolment.enrol(dir.resolve("checkout"), token, null, keys);

    assertThat(directory.record(key).join().name()).isEqualTo("checkout");
  }

  @Test
  void changesAreAuditedAndNoSecretIsStoredInTheClear() throws IOException {
    fleet.init();
    String token = fleet.admin().token("orders");
    Enrolment.rotate(Enrolment.enrol(dir.resolve("orders"), token), List.of());
    fleet.admin().revoke("orders");
    fleet.folder().rotateRoot();

    assertThat(fleet.admin().audit(0))
        .extracting(Call.Event::action)
        .containsExactly(
            "init",
            "enrol",
            "token",
            "enrol",
            "rotate",
            "revoke",
            "revoke",
            "rotate-sealing-key",
            "rotate-root");
    fleet.folder().backUp(dir.resolve("backup"), false);
    List<byte[]> secrets = new ArrayList<>(List.of(JoinToken.parse(token).secret().expose()));
    secrets.add(new IdentityFolder(dir.resolve("orders")).sealingSecrets().get(0).secret());
    try (Store store = fleet.folder().openStore(Clock.systemUTC())) {
      secrets.add(store.head().rootKeys().signing().keys().get(0).export().expose());
    }
    String stored = decodedCells(dir.resolve("backup"));
    assertThat(stored)
        .contains(
            HexFormat.of().formatHex(new IdentityFolder(dir.resolve("orders")).record().encode()));
    secrets.forEach(secret -> assertThat(stored).doesNotContain(HexFormat.of().formatHex(secret)));
  }

  /** Returns a backup's text, followed by each of its base64 cells in hex. */
  private static String decodedCells(Path backup) throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(backup))) {
      String text = new String(in.readAllBytes(), UTF_8);
      return text
          + Arrays.stream(text.split("\"", -1))
              .filter(cell -> cell.length() % 4 == 0 && cell.matches("[A-Za-z0-9+/]+={0,2}"))
              .map(cell -> HexFormat.of().formatHex(Base64.getDecoder().decode(cell)))
              .collect(Collectors.joining(" "));
    }
  }
}
