package io.graphene;

import io.graphene.internal.trust.PinnedIdentity;

/** A name, and the private keys that prove it. */
public interface Identity {
  /**
   * Makes an identity that needs no key server. Peers come to trust it by pinning it.
   *
   * @throws IllegalArgumentException if the name is not valid
   */
  static Identity generate(String name) {
    return PinnedIdentity.generate(name);
  }

  /** Returns the name, such as {@code prod/orders}. */
  String name();

  /** Returns the id of the root keys, in hex. */
  String keyId();
}
