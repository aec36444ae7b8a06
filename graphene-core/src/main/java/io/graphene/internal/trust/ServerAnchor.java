package io.graphene.internal.trust;

import io.graphene.Receipt;
import org.jspecify.annotations.Nullable;

/** Trusts what a key server signed, and may know what it has revoked. */
public record ServerAnchor(Roots roots, @Nullable Revocations revocations) implements Anchor {
  @Override
  public void check(KeyRecord record) {
    roots.check(record);
  }

  @Override
  public Receipt.Revocation revocationOf(KeyId key) {
    if (revocations == null) {
      return Receipt.Revocation.NOT_CHECKED;
    }
    return revocations.revoked().contains(key)
        ? Receipt.Revocation.REVOKED
        : Receipt.Revocation.NOT_REVOKED;
  }
}
