package io.graphene.internal.trust;

import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.testing.FixedKeys;
import java.time.Instant;
import java.util.List;

/** What a key server with fixed keys has issued. */
final class SampleTrust {
  static final List<SigningKey> ROOT_KEYS = FixedKeys.root(7);
  static final List<SigningKey> MEMBER_KEYS = FixedKeys.root(8);

  static final Root ROOT =
      new Root(
          1,
          new byte[0],
          SuiteSpec.DEFAULT,
          Signatures.publicHalves(ROOT_KEYS),
          FixedKeys.sealing(7).publicValue(),
          new Greeter(FixedKeys.root(9).get(0).verifyingKey(), FixedKeys.sealing(9).publicValue()));

  static final Roots ROOTS = Roots.decode(List.of(Roots.sign(ROOT, ROOT_KEYS)));

  static final KeyRecord RECORD =
      KeyRecord.issue(
          "prod/orders",
          Role.MEMBER,
          Signatures.publicHalves(MEMBER_KEYS),
          Instant.EPOCH,
          ROOT_KEYS);

  static final FeedPage PAGE =
      new FeedPage(
          FeedPosition.start(1),
          List.of(
              new FeedEntry.Revoked(new KeyId(1, 2)),
              new FeedEntry.Retired(new KeyId(3, 4)),
              new FeedEntry.Resealed("prod/orders", 2)),
          3,
          5);

  private SampleTrust() {}
}
