package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Receipt;
import io.graphene.TrustAnchor;

/** What a {@link TrustAnchor} can do. */
public interface Anchor extends TrustAnchor {
  /**
   * Checks that a record is genuine.
   *
   * @throws GrapheneException if it is not
   */
  void check(KeyRecord record);

  /** Returns what this anchor knows of a key's revocation. */
  Receipt.Revocation revocationOf(KeyId key);
}
