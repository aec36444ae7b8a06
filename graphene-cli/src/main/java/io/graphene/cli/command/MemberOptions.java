package io.graphene.cli.command;

import io.graphene.Identity;
import io.graphene.TrustAnchor;
import io.graphene.internal.files.Disk;
import io.graphene.internal.trust.PinnedIdentity;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Who a client or an instance is, and whom it trusts. Each file is read once. */
public final class MemberOptions {
  @Mixin private IdentityOption folder = new IdentityOption();

  @Option(
      names = "--pinned",
      paramLabel = "FILE",
      description = "Trusts the pinned keys in this file, and uses no key server.")
  private @Nullable Path pinsFile;

  @Mixin private KeyServerOption keyServer = new KeyServerOption();

  @Option(
      names = "--staleness-limit",
      paramLabel = "TIME",
      description = "How long to work on with no word from the key server. Default: 24h.")
  private @Nullable Duration stalenessLimit;

  private @Nullable Identity identity;
  private @Nullable TrustAnchor pins;

  public Identity identity() {
    if (identity == null) {
      Identity loaded = keyServer.applyTo(folder.load());
      identity = stalenessLimit == null ? loaded : loaded.withStalenessLimit(stalenessLimit);
    }
    return identity;
  }

  public Optional<TrustAnchor> pins() {
    if (pinsFile == null && identity() instanceof PinnedIdentity) {
      throw Disk.problem(
          identity().name() + " has no key server; say whom it trusts with --pinned FILE");
    }
    if (pins == null && pinsFile != null) {
      pins = TrustAnchor.load(pinsFile);
    }
    return Optional.ofNullable(pins);
  }
}
