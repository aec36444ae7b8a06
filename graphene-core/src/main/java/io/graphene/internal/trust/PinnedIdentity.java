package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.files.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An identity with no key server: it signs its own record, and makes its own sealing key. */
public record PinnedIdentity(Credentials credentials, X25519Key sealingSecret)
    implements CredentialedIdentity {
  static final long EPOCH = 1;

  /** See {@link Identity#generate}. */
  public static PinnedIdentity generate(String name) {
    return of(name, Credentials.generateKeys(SuiteSpec.DEFAULT), null);
  }

  /** Returns an identity with these root keys, which shares the sealing key of any peer given. */
  public static PinnedIdentity of(String name, List<SigningKey> keys, @Nullable Identity peer) {
    KeyRecord record =
        KeyRecord.issue(
            Names.parse(name), Role.MEMBER, Signatures.publicHalves(keys), Instant.now(), keys);
    return new PinnedIdentity(
        new Credentials(record, keys),
        peer == null ? X25519Key.generate() : of(peer).sealingSecret);
  }

  /**
   * Returns an identity as a pinned one.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it has a key server
   */
  public static PinnedIdentity of(Identity identity) {
    if (identity instanceof PinnedIdentity pinned) {
      return pinned;
    }
    throw Disk.problem(
        identity.name()
            + " is enrolled with a key server, so it does not use pinned keys; make an identity"
            + " for those with `graphene identity create`");
  }

  /** Returns what peers pin. */
  public Pins.Member pin() {
    return new Pins.Member(credentials.record(), sealingSecret.publicValue());
  }

  @Override
  public String toString() {
    return credentials.record().peer().toString();
  }

  @Override
  public Identity newMember() {
    return of(name(), credentials.generateSimilarKeys(), this);
  }

  @Override
  public void save(Path folder) {
    new IdentityFolder(folder).savePinned(this);
  }

  @Override
  public Identity withKeyServers(String... addresses) {
    throw noKeyServer();
  }

  @Override
  public Identity withStalenessLimit(Duration limit) {
    throw noKeyServer();
  }

  private GrapheneException noKeyServer() {
    return Disk.problem(name() + " uses pinned keys; leave out the settings for a key server");
  }
}
