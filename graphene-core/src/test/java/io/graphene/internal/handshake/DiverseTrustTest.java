package io.graphene.internal.handshake;

import static io.graphene.internal.handshake.DiversityTest.THEFTS;
import static io.graphene.internal.handshake.DiversityTest.attack;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.FeedPage;
import io.graphene.internal.trust.FeedPosition;
import io.graphene.internal.trust.Greeter;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.Root;
import io.graphene.internal.trust.Roots;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The claim of {@link DiversityTest}, for a thief who holds the key server's root keys. */
class DiverseTrustTest {
  private static final String SERVER = "prod/orders";

  @ParameterizedTest
  @MethodSource(THEFTS)
  void forgingARecordARevocationPageOrANewRootTakesEveryFamily(Theft theft) {
    List<SigningKey> real = Theft.member(SERVER, theft.families()).keys();
    List<SigningKey> own = Theft.member("thief", theft.families()).keys();
    Root first = root(null, real);
    byte[] anchor = Roots.sign(first, real);
    Roots roots = Roots.decode(List.of(anchor));
    FeedPage nothingRevoked = new FeedPage(FeedPosition.start(1), List.of(), 0, 0);

    for (List<SigningKey> keys : List.of(theft.keys(real), theft.fallen(real))) {
      attack(theft, Reason.UNKNOWN_KEY, () -> roots.check(record(own, keys)));
      attack(theft, Reason.BAD_SIGNATURE, () -> FeedPage.verify(nothingRevoked.sign(keys), roots));
      attack(
          theft,
          Reason.BAD_SIGNATURE,
          () -> Roots.decode(List.of(anchor, Roots.sign(root(first, own), keys))));
    }
  }

  @Test
  void aRootVouchesForNoKeysMoreDiverseThanItsOwn() {
    List<SigningKey> issuer = Theft.member(SERVER, 2).keys();
    Roots roots = Roots.decode(List.of(Roots.sign(root(null, issuer), issuer)));

    assertThat(roots.check(record(Theft.member("thief", 2).keys(), issuer))).isNotNull();
    assertThat(reasonOf(() -> roots.check(record(Theft.member("thief", 3).keys(), issuer))))
        .isEqualTo(Reason.UNKNOWN_KEY);
  }

  @Test
  void aRootIsPinnedByEachFamilysHashAndItsSuccessorIsNoLessDiverse() {
    List<SigningKey> keys = Theft.member(SERVER, 3).keys();
    Root first = root(null, keys);
    Root lesser = root(first, keys.subList(0, 2));

    assertThat(first.hash()).hasSize(3 * 32);
    assertThat(
            reasonOf(
                () -> Roots.decode(List.of(Roots.sign(first, keys), Roots.sign(lesser, keys)))))
        .isEqualTo(Reason.BAD_SIGNATURE);
  }

  private static KeyRecord record(List<SigningKey> keys, List<SigningKey> issuer) {
    return KeyRecord.issue(
        "prod/checkout", Role.ADMIN, Signatures.publicHalves(keys), Instant.EPOCH, issuer);
  }

  private static Root root(Root previous, List<SigningKey> keys) {
    return new Root(
        previous == null ? 1 : 2,
        previous == null ? new byte[0] : previous.hash(),
        SuiteSpec.parse("diverse-" + keys.size()),
        Signatures.publicHalves(keys),
        new byte[32],
        new Greeter(keys.get(0).verifyingKey(), new byte[32]));
  }
}
