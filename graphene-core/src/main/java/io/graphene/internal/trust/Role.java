package io.graphene.internal.trust;

/** What a key record's holder may do. Their order gives their wire codes. */
public enum Role {
  /** Calls and serves. */
  MEMBER,
  /** Also issues tokens and revokes keys. */
  ADMIN,
  /** Is the central key server. */
  KEY_SERVER,
  /** May only enrol. Nobody vouches for such a record. */
  NEWCOMER
}
