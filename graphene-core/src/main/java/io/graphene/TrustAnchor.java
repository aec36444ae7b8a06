package io.graphene;

import io.graphene.internal.trust.Pins;
import java.util.List;

/** Public keys that decide whose key records are genuine. It holds no secret. */
public interface TrustAnchor {
  /** Returns an anchor that pins these identities, and trusts no others. */
  static TrustAnchor pinning(Identity... identities) {
    return Pins.of(List.of(identities));
  }
}
