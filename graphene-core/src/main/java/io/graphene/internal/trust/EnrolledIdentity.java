package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** An identity that a key server vouches for, as it was when its folder was read. */
public record EnrolledIdentity(
    IdentityFolder folder,
    Credentials credentials,
    Roots roots,
    List<Address> keyServers,
    Duration stalenessLimit)
    implements CredentialedIdentity {

  /** The default for how long a peer works on without word from its key server. */
  public static final Duration DEFAULT_STALENESS_LIMIT = Duration.ofHours(24);

  /**
   * Returns an identity as an enrolled one.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it has no key server
   */
  public static EnrolledIdentity of(Identity identity) {
    if (identity instanceof EnrolledIdentity enrolled) {
      return enrolled;
    }
    throw Disk.problem(identity.name() + " has no key server; give it pinned keys, or enrol it");
  }

  /** Returns it with the key that its folder holds now, unless that cannot be used. */
  public EnrolledIdentity current() {
    try {
      if (!folder.record().id().equals(credentials.record().id())
          && folder.load() instanceof EnrolledIdentity now
          && now.name().equals(name())) {
        return new EnrolledIdentity(
            folder, now.credentials, roots.merge(now.roots), keyServers, stalenessLimit);
      }
    } catch (GrapheneException unusable) {
      // A directory's watch on the folder reports it, and the old key may still serve.
    }
    return this;
  }

  @Override
  public String toString() {
    return credentials.record().peer().toString();
  }

  @Override
  public Identity newMember() {
    throw Disk.problem("another member of " + name() + " needs a token; see `graphene token`");
  }

  @Override
  public void save(Path other) {
    throw Disk.problem(name() + " is enrolled, and already lives in " + folder.path());
  }

  @Override
  public EnrolledIdentity withKeyServers(String... addresses) {
    if (addresses.length == 0) {
      throw new IllegalArgumentException("give at least one address of the key server");
    }
    List<Address> parsed = Arrays.stream(addresses).map(Address::parse).toList();
    return new EnrolledIdentity(folder, credentials, roots, parsed, stalenessLimit);
  }

  @Override
  public EnrolledIdentity withStalenessLimit(Duration limit) {
    if (limit.toSeconds() < 1 || limit.toDays() > 3650) {
      throw new IllegalArgumentException("the staleness limit must be from 1 second to 10 years");
    }
    return new EnrolledIdentity(folder, credentials, roots, keyServers, limit);
  }
}
