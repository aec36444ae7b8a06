package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.X25519Key;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Where one client or instance finds keys: the key server, or pinned keys. Event loops call it, so
 * no method blocks. Each future ends within a few seconds, failing with a {@link
 * GrapheneException}, and what it gives has been checked against the trust anchor.
 */
public interface KeyDirectory extends AutoCloseable {
  /** Returns the credentials for the next handshake. They change when the root key rotates. */
  Credentials self();

  /** Returns the credentials that answer a PUB sealed to this epoch. */
  default Credentials selfFor(long epoch) {
    return self();
  }

  /** Finds the record of a key that may start a session. */
  CompletableFuture<KeyRecord> record(KeyId key);

  /** Finds the newest known sealing key of a name. */
  CompletableFuture<SealingKey> sealingKey(String name);

  /** Notes an unauthenticated hint that a name's sealing key is out of date. */
  void doubtSealingKey(String name);

  /**
   * Finds the private half of this member's own sealing key, which the caller must not close. The
   * epoch comes from an unauthenticated peer. One that is unknown fails with {@link
   * Reason#WRONG_SERVER}.
   */
  CompletableFuture<X25519Key> sealingSecret(long epoch);

  /**
   * Checks, from memory, that a key may still be served.
   *
   * @throws GrapheneException with {@link Reason#REVOKED} or {@link Reason#STALE_TRUST}
   */
  void checkStanding(KeyId key);

  /** Returns the age of the list of revocations, if this directory follows one. */
  Optional<Duration> revocationAge();

  /** Has the listener run, on any thread, whenever a key is revoked. It must not block. */
  void onRevocation(Runnable listener);

  @Override
  void close();

  /** A directory that follows no feed, and so refuses no key that it has given a record of. */
  interface WithoutFeed extends KeyDirectory {
    @Override
    default void doubtSealingKey(String name) {}

    @Override
    default void checkStanding(KeyId key) {}

    @Override
    default Optional<Duration> revocationAge() {
      return Optional.empty();
    }

    @Override
    default void onRevocation(Runnable listener) {}

    @Override
    default void close() {}
  }
}
