package io.graphene.internal.wire;

import java.nio.ByteBuffer;

/**
 * The 64-byte address of one ratchet step: a route, then 56 bytes that look random. It is not a
 * secret. A key of zeros is the front end's probe.
 */
public record SessionKey(byte[] bytes) {
  /** The size of a key. */
  public static final int SIZE = 64;

  /** Joins a route and the start of a step's hash. */
  public static SessionKey of(long route, byte[] hash) {
    return new SessionKey(
        ByteBuffer.allocate(SIZE).putLong(route).put(hash, 0, SIZE - Long.BYTES).array());
  }

  /** Returns the route of the instance that holds the session. */
  public long route() {
    return ByteBuffer.wrap(bytes).getLong(0);
  }

  /** Returns the eight bytes after the route, by which an instance finds the step. */
  public long handle() {
    return ByteBuffer.wrap(bytes).getLong(Long.BYTES);
  }

  /** Returns whether this is a probe. No instance has route 0. */
  public boolean isProbe() {
    return route() == 0;
  }
}
