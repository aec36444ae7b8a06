package io.graphene;

import io.graphene.internal.libraries.Libraries;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.PinnedIdentity;
import java.nio.file.Path;
import java.time.Duration;

/** A name, and the private keys that prove it. */
public interface Identity {
  /**
   * Reads the identity that {@code graphene enroll} or {@link #save} left in a folder. Clients and
   * servers keep their cache there, and pick up a rotated key from it by themselves.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it is missing or damaged
   */
  static Identity load(Path folder) {
    Libraries.check();
    return new IdentityFolder(folder).load();
  }

  /**
   * Makes an identity that needs no key server. Peers come to trust it by pinning it.
   *
   * @throws IllegalArgumentException if the name is not valid
   */
  static Identity generate(String name) {
    Libraries.check();
    return PinnedIdentity.generate(name);
  }

  /** Like {@link #generate(String)}, with the root keys that a suite calls for. */
  static Identity generate(String name, Suite suite) {
    Libraries.check();
    return PinnedIdentity.of(name, Credentials.generateKeys(suite), null);
  }

  /** Returns the name, such as {@code prod/orders}. */
  String name();

  /** Returns the id of the root keys, in hex. */
  String keyId();

  /**
   * Makes another generated identity that can serve this name. It has its own root keys, and shares
   * the name's sealing key.
   *
   * @throws GrapheneException if this identity is enrolled
   */
  Identity newMember();

  /**
   * Stores a generated identity, readable by its owner alone.
   *
   * @throws GrapheneException if the folder already holds one, or this identity is enrolled
   */
  void save(Path folder);

  /**
   * Returns a copy that reaches its key server at these addresses, each {@code HOST:PORT}, in place
   * of those that it enrolled with.
   *
   * @throws GrapheneException if this identity has no key server
   */
  Identity withKeyServers(String... addresses);

  /**
   * Returns a copy that works on for this long without word from its key server, and then fails
   * with {@link Reason#STALE_TRUST} until it hears again. The default is 24 hours.
   *
   * @throws GrapheneException if this identity has no key server
   */
  Identity withStalenessLimit(Duration limit);
}
