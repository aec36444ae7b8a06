package io.graphene;

import io.graphene.internal.libraries.Libraries;
import io.graphene.internal.trust.Pins;
import io.graphene.internal.trust.TrustFile;
import java.nio.file.Path;
import java.util.List;

/** Public keys that decide whose key records are genuine. It holds no secret. */
public interface TrustAnchor {
  /**
   * Reads a key server's {@code trust.json} or a file of pinned keys. The anchor also knows of
   * revocations if the path is a file from {@code graphene keys export}, or an identity's folder.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it is missing or damaged
   */
  static TrustAnchor load(Path path) {
    Libraries.checkBouncyCastle();
    return TrustFile.load(path);
  }

  /** Returns an anchor that pins these identities, and trusts no others. */
  static TrustAnchor pinning(Identity... identities) {
    return Pins.of(List.of(identities));
  }

  /** Writes a file of pinned keys for {@link #load}, in place of any that was there. */
  static void savePins(Path file, Identity... identities) {
    TrustFile.of(Pins.of(List.of(identities))).write(file);
  }
}
