package io.graphene.internal.handshake;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.FreshKeys;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The keys that sign one side's messages. Each session has its own, except that a member's sessions
 * of one minute share an RSA key: one takes so long to make that a burst of handshakes would time
 * out. Sharing is safe, since every statement names its session.
 */
final class TemporaryKeys {
  private static final Map<Use, SigningKey> RECENT_RSA = new ConcurrentHashMap<>();

  private record Use(KeyId member, Signing signing) {}

  private TemporaryKeys() {}

  /** Returns one key for each layer, or none if calls are unsigned. */
  static List<SigningKey> of(Credentials self, Proposal proposal) {
    if (!proposal.signed()) {
      return List.of();
    }
    return proposal.suite().layers().stream().map(layer -> key(self, layer.signing())).toList();
  }

  private static SigningKey key(Credentials self, Signing signing) {
    return switch (signing) {
      case RSA_2048, RSA_3072, RSA_4096 ->
          RECENT_RSA.computeIfAbsent(new Use(self.record().id(), signing), TemporaryKeys::rsaKey);
      default -> FreshKeys.signingKey(signing);
    };
  }

  private static SigningKey rsaKey(Use use) {
    SigningKey key = SigningKey.generate(use.signing);
    CompletableFuture.delayedExecutor(1, MINUTES, Runnable::run)
        .execute(() -> RECENT_RSA.remove(use));
    return key;
  }
}
