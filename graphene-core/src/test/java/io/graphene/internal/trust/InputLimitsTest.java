package io.graphene.internal.trust;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Suite;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.files.Disk;
import io.graphene.internal.keyfile.KeyFile;
import io.graphene.internal.log.Text;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names, requests, tokens and files that are just within their limits, and just past them. */
class InputLimitsTest {
  private final List<SigningKey> keys = List.of(SigningKey.generate(Suite.Signing.ED25519));
  @TempDir private Path folder;

  @Test
  void aNameHas128Characters() {
    assertThat(Identity.generate("a".repeat(128)).name()).hasSize(128);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Identity.generate("a".repeat(129)))
        .withMessageContaining("128");
  }

  @Test
  void aRequestHasAShortMethod128HeadersAndAYearAtMost() {
    Request request = Request.of("m".repeat(255), "").timeout(Duration.ofDays(365));
    for (int i = 0; i < 128; i++) {
      request = request.header("h" + i, "");
    }
    Request full = request;

    assertThatIllegalArgumentException()
        .isThrownBy(() -> full.header("another", ""))
        .withMessageContaining("128");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Request.of("m".repeat(256), ""))
        .withMessageContaining("255");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> full.timeout(Duration.ofDays(366)))
        .withMessageContaining("365 days");
  }

  @Test
  void aPeersTextIsCutShort() {
    assertThat(Text.printable("x".repeat(501))).isEqualTo("x".repeat(500) + "...");
  }

  @Test
  void aFileOrReceiptPastItsSizeIsRefusedUnread() throws IOException {
    byte[] large = new byte[Disk.SMALL + 1];
    Path file = Files.write(folder.resolve("large"), large);

    assertThat(failureOf(() -> Receipt.parse(large))).hasMessageContaining("at most 1 MiB");
    assertThat(failureOf(() -> KeyFile.read(file, null))).hasMessageContaining("larger than 1 MiB");
  }

  @Test
  void aKeyFileHoldsFourKeys() {
    Path file = folder.resolve("keys.pem");
    KeyFile.create(file, Collections.nCopies(5, keys.get(0)));

    assertThat(failureOf(() -> KeyFile.read(file, null))).hasMessageContaining("more than 4 keys");
  }

  @Test
  void aTokenLists16Addresses() {
    Address address = new Address("keys.test", 7400);
    String full = JoinToken.generate(Collections.nCopies(16, address), root(1)).encode();

    assertThat(JoinToken.parse(full).keyServers()).hasSize(16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JoinToken.generate(Collections.nCopies(17, address), root(1)))
        .withMessageContaining("16 addresses");
  }

  @Test
  void aKeyServerHasAThousandRoots() {
    assertThat(Roots.sign(root(1000), keys)).isNotEmpty();
    assertThat(failureOf(() -> Roots.sign(root(1001), keys))).hasMessageContaining("1000 roots");
  }

  private Root root(int generation) {
    Greeter greeter = new Greeter(keys.get(0).verifyingKey(), new byte[32]);
    return new Root(
        generation,
        new byte[0],
        SuiteSpec.DEFAULT,
        Signatures.publicHalves(keys),
        new byte[32],
        greeter);
  }
}
