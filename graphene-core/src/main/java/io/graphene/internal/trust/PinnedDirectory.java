package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.files.Disk;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A directory of pinned keys. Nothing in it changes, and nothing is revoked. */
public final class PinnedDirectory implements KeyDirectory.WithoutFeed {
  private final PinnedIdentity identity;
  private final Pins pins;
  private final Map<KeyId, KeyRecord> records;

  /** Trusts the pins and nothing else. */
  public PinnedDirectory(PinnedIdentity identity, Pins pins) {
    this.identity = identity;
    this.pins = pins;
    this.records = pins.records();
  }

  @Override
  public Credentials self() {
    return identity.credentials();
  }

  @Override
  public CompletableFuture<KeyRecord> record(KeyId key) {
    return found(records.get(key), Reason.UNKNOWN_KEY, () -> "key " + key + " is not pinned");
  }

  @Override
  public CompletableFuture<SealingKey> sealingKey(String name) {
    if (pins.isDivided(name)) {
      return CompletableFuture.failedFuture(
          Disk.problem(
              "the pinned members of "
                  + name
                  + " have different sealing keys; make each from the first, with"
                  + " Identity.newMember or `graphene identity create --like`"));
    }
    return found(pins.sealingKeys().get(name), Reason.UNKNOWN_NAME, () -> name + " is not pinned");
  }

  @Override
  public CompletableFuture<X25519Key> sealingSecret(long epoch) {
    return found(
        epoch == PinnedIdentity.EPOCH ? identity.sealingSecret() : null,
        Reason.WRONG_SERVER,
        () -> "no sealing key has epoch " + epoch);
  }

  private static <T> CompletableFuture<T> found(
      @Nullable T value, Reason reason, Supplier<String> message) {
    return value == null
        ? CompletableFuture.failedFuture(new GrapheneException(reason, message.get()))
        : CompletableFuture.completedFuture(value);
  }
}
