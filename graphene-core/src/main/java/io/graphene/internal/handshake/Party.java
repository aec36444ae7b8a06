package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyDirectory;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * What either side of a handshake works with.
 *
 * @param clock is used for delegations alone, never for timers
 * @param workers runs the public-key work
 */
public record Party(KeyDirectory directory, Clock clock, Executor workers) {
  /** The hash that a handshake is bound to when it renews nothing. */
  static final byte[] NOT_RENEWING = {};

  /** Goes on after a lookup, with no change of thread if its answer is already there. */
  <T, R> CompletableFuture<R> after(CompletableFuture<T> lookup, Function<T, R> next) {
    return lookup.isDone() ? lookup.thenApply(next) : lookup.thenApplyAsync(next, workers);
  }

  Delegation delegate(
      boolean byInstance, Credentials self, String peerName, List<SigningKey> temporaryKeys) {
    return new Delegation(
        byInstance,
        self.record().name(),
        self.record().id(),
        peerName,
        Signatures.publicHalves(temporaryKeys),
        clock.millis(),
        Delegation.VALIDITY);
  }
}
