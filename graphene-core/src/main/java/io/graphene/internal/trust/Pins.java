package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.TrustAnchor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Key records and sealing keys that are trusted because they are listed. */
public record Pins(Map<KeyId, KeyRecord> records, Map<String, SealingKey> sealingKeys)
    implements Anchor {
  /** See {@link TrustAnchor#pinning}. */
  public static Pins of(List<Identity> identities) {
    Map<KeyId, KeyRecord> records = new HashMap<>();
    Map<String, SealingKey> sealingKeys = new HashMap<>();
    for (Identity identity : identities) {
      PinnedIdentity pinned = (PinnedIdentity) identity;
      records.put(pinned.credentials().record().id(), pinned.credentials().record());
      sealingKeys.put(
          pinned.name(),
          new SealingKey(
              pinned.name(), PinnedIdentity.EPOCH, pinned.sealingSecret().publicValue()));
    }
    return new Pins(Map.copyOf(records), Map.copyOf(sealingKeys));
  }

  @Override
  public void check(KeyRecord record) {
    KeyRecord pinned = records.get(record.id());
    if (pinned == null || !Arrays.equals(pinned.encode(), record.encode())) {
      throw new GrapheneException(Reason.UNKNOWN_KEY, record.peer() + " is not pinned");
    }
  }

  @Override
  public Receipt.Revocation revocationOf(KeyId key) {
    return Receipt.Revocation.NOT_CHECKED;
  }
}
