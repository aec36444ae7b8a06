package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.SealingKey;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * All that a session with the key server needs to know: who calls, and who must answer. A stale or
 * revoked peer must still reach the feed, or it could never learn where it stands.
 */
record ChannelDirectory(
    Supplier<Credentials> caller,
    Supplier<SealingKey> serverSealingKey,
    Function<KeyId, CompletableFuture<KeyRecord>> serverRecord)
    implements KeyDirectory.WithoutFeed {

  /** Returns the record if it is the one that answered. */
  static KeyRecord expect(KeyRecord server, KeyId answered) {
    if (!server.id().equals(answered)) {
      throw new GrapheneException(
          Reason.WRONG_SERVER, "it answered with a key other than the key server's newest");
    }
    return server;
  }

  @Override
  public Credentials self() {
    return caller.get();
  }

  @Override
  public CompletableFuture<KeyRecord> record(KeyId key) {
    return serverRecord.apply(key);
  }

  @Override
  public CompletableFuture<SealingKey> sealingKey(String name) {
    return completedFuture(serverSealingKey.get());
  }

  @Override
  public CompletableFuture<X25519Key> sealingSecret(long epoch) {
    return failedFuture(new GrapheneException(Reason.WRONG_SERVER, "this end only makes calls"));
  }
}
