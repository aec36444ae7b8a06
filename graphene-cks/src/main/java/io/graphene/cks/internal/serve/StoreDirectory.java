package io.graphene.cks.internal.serve;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.cks.internal.store.Member;
import io.graphene.cks.internal.store.Store;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.Greeter;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Revocations;
import io.graphene.internal.trust.SealingKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The key server's own directory, which it needs to answer handshakes. */
public record StoreDirectory(Store store, Replica replica, Executor blocking)
    implements KeyDirectory.WithoutFeed {
  @Override
  public Credentials self() {
    return replica.rootKeys().signing();
  }

  @Override
  public Credentials selfFor(long epoch) {
    return epoch == Greeter.EPOCH ? replica.rootKeys().greeter() : self();
  }

  // A revoked key gets a session too, so that its holder hears of it from the signed feed. Each
  // call decides for itself whom it serves.
  @Override
  public CompletableFuture<KeyRecord> record(KeyId key) {
    return completedFuture(key).thenApplyAsync(this::find, blocking);
  }

  @Override
  public CompletableFuture<X25519Key> sealingSecret(long epoch) {
    List<X25519Key> keys = replica.rootKeys().sealing();
    if (epoch < keys.size()) {
      return completedFuture(keys.get((int) epoch));
    }
    return completedFuture(epoch).thenApplyAsync(this::findNewSealingKey, blocking);
  }

  @Override
  public CompletableFuture<SealingKey> sealingKey(String name) {
    return failedFuture(new GrapheneException(Reason.INTERNAL, "the key server makes no calls"));
  }

  private KeyRecord find(KeyId key) {
    Member member =
        store.members(List.of(key)).stream().findFirst().orElseThrow(() -> KeyRecord.unknown(key));
    if (member.record().length == 0) {
      throw Revocations.refusal(key);
    }
    // The signature, not the row, is what makes an admin.
    KeyRecord record = KeyRecord.decode(member.record());
    try {
      return replica.rootKeys().roots().check(record);
    } catch (GrapheneException e) {
      replica.refresh();
      return replica.rootKeys().roots().check(record);
    }
  }

  private X25519Key findNewSealingKey(long epoch) {
    replica.refresh();
    List<X25519Key> keys = replica.rootKeys().sealing();
    if (epoch >= keys.size()) {
      throw new GrapheneException(Reason.WRONG_SERVER, "no root has generation " + epoch);
    }
    return keys.get((int) epoch);
  }
}
