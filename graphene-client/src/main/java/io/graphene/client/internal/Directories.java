package io.graphene.client.internal;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.TrustAnchor;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.PinnedDirectory;
import io.graphene.internal.trust.PinnedIdentity;
import io.graphene.internal.trust.Pins;
import org.jspecify.annotations.Nullable;

/** Picks the directory that suits an identity. */
public final class Directories {
  private Directories() {}

  /** Opens a directory, which the caller must close. */
  public static KeyDirectory open(Identity identity, @Nullable TrustAnchor pins) {
    if (!(identity instanceof PinnedIdentity self) || !(pins instanceof Pins pinned)) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION, identity.name() + " has no key server; give it pinned keys");
    }
    return new PinnedDirectory(self, pinned);
  }
}
