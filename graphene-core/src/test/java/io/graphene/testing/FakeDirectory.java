package io.graphene.testing;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Suite;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Anchor;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.internal.trust.SealingKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A directory that a test fills, revokes from and makes stale by hand. */
public final class FakeDirectory implements KeyDirectory {
  private final Map<KeyId, KeyRecord> records = new ConcurrentHashMap<>();
  private final Map<String, SealingKey> sealingKeys = new ConcurrentHashMap<>();
  private final Set<KeyId> revoked = ConcurrentHashMap.newKeySet();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final X25519Key sealingSecret;
  private volatile Credentials self;
  private volatile boolean stale;

  /** Creates the directory of a new member, which knows nobody yet. */
  public FakeDirectory(String name, Suite.Signing... rootKeys) {
    this(credentials(name, rootKeys), X25519Key.generate());
  }

  /** Creates the directory of a member with these keys. */
  public FakeDirectory(Credentials self, X25519Key sealingSecret) {
    this.self = self;
    this.sealingSecret = sealingSecret;
  }

  /** Returns new credentials that sign their own record. The default root key is Ed25519. */
  public static Credentials credentials(String name, Suite.Signing... rootKeys) {
    List<SigningKey> keys =
        (rootKeys.length == 0 ? Stream.of(Suite.Signing.ED25519) : Stream.of(rootKeys))
            .map(SigningKey::generate)
            .toList();
    return new Credentials(
        KeyRecord.issue(name, Role.MEMBER, Signatures.publicHalves(keys), Instant.EPOCH, keys),
        keys);
  }

  /** Has each of two members know the other. */
  public static void introduce(FakeDirectory one, FakeDirectory other) {
    one.learn(other);
    other.learn(one);
  }

  /** Trusts another member's record and sealing key. */
  public void learn(FakeDirectory other) {
    learn(other.self.record(), other.sealingSecret.publicValue());
  }

  /** Trusts a record, and the first sealing key of its name. */
  public void learn(KeyRecord record, byte[] sealingKey) {
    records.put(record.id(), record);
    sealingKeys.put(record.name(), new SealingKey(record.name(), 1, sealingKey));
  }

  /** Returns an anchor for the records that it knows. */
  public Anchor anchor() {
    return new Anchor() {
      @Override
      public void check(KeyRecord record) {
        KeyRecord known = records.get(record.id());
        if (known == null || !Arrays.equals(known.encode(), record.encode())) {
          throw new GrapheneException(Reason.UNKNOWN_KEY, "the record is unknown");
        }
      }

      @Override
      public Receipt.Revocation revocationOf(KeyId key) {
        return revoked.contains(key) ? Receipt.Revocation.REVOKED : Receipt.Revocation.NOT_REVOKED;
      }
    };
  }

  public KeyId keyId() {
    return self.record().id();
  }

  public X25519Key sealingSecret() {
    return sealingSecret;
  }

  public void rotate(Credentials next) {
    self = next;
  }

  public void revoke(KeyId key) {
    revoked.add(key);
    listeners.forEach(Runnable::run);
  }

  public void makeStale(boolean isStale) {
    stale = isStale;
  }

  @Override
  public Credentials self() {
    return self;
  }

  @Override
  public CompletableFuture<KeyRecord> record(KeyId key) {
    return found(records.get(key), Reason.UNKNOWN_KEY);
  }

  @Override
  public CompletableFuture<SealingKey> sealingKey(String name) {
    return found(sealingKeys.get(name), Reason.UNKNOWN_NAME);
  }

  @Override
  public void doubtSealingKey(String name) {}

  @Override
  public CompletableFuture<X25519Key> sealingSecret(long epoch) {
    return found(epoch == 1 ? sealingSecret : null, Reason.WRONG_SERVER);
  }

  @Override
  public void checkStanding(KeyId key) {
    if (stale || revoked.contains(key)) {
      throw new GrapheneException(stale ? Reason.STALE_TRUST : Reason.REVOKED, "key " + key);
    }
  }

  @Override
  public Optional<Duration> revocationAge() {
    return Optional.empty();
  }

  @Override
  public void onRevocation(Runnable listener) {
    listeners.add(listener);
  }

  @Override
  public void close() {}

  private static <T> CompletableFuture<T> found(T value, Reason otherwise) {
    return value == null
        ? CompletableFuture.failedFuture(new GrapheneException(otherwise, "not in the directory"))
        : CompletableFuture.completedFuture(value);
  }
}
