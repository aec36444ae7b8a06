package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.trust.SealingSecret;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The private sealing keys of a member's own name. */
final class OwnSealingKeys {
  // Anyone can name an epoch, so fetches are spaced out.
  private static final long SPACING = MILLISECONDS.toNanos(100);

  private final KeyServerLink link;
  private final FolderCache disk;
  private final Lookups<Long, X25519Key> lookups = new Lookups<>(1, any -> fetch());
  private volatile Map<Long, X25519Key> keys;
  private volatile List<SealingSecret> secrets;
  private volatile long notBefore = System.nanoTime();

  OwnSealingKeys(KeyServerLink link, FolderCache disk) {
    this.link = link;
    this.disk = disk;
    this.secrets = disk.sealingSecrets();
    this.keys = byEpoch(secrets);
  }

  CompletableFuture<X25519Key> find(long epoch) {
    X25519Key key = keys.get(epoch);
    if (key != null) {
      return completedFuture(key);
    }
    return lookups
        .find(epoch)
        .thenApply(found ->
            found.orElseThrow(() ->
                new GrapheneException(Reason.WRONG_SERVER, "no sealing key has epoch " + epoch)));
  }

  private CompletableFuture<Map<Long, X25519Key>> fetch() {
    return completedFuture(new Call.Nothing())
        .thenComposeAsync(
            nothing -> {
              notBefore = System.nanoTime() + SPACING;
              return link.call(Call.SEALING_SECRETS, nothing);
            },
            Background.after(notBefore - System.nanoTime()))
        .thenApplyAsync(answer -> keep(answer.secrets()), Background.DISK);
  }

  private Map<Long, X25519Key> keep(List<SealingSecret> fresh) {
    if (!fresh.stream().allMatch(secret -> keys.containsKey(secret.epoch()))) {
      secrets = SealingSecret.merge(fresh, secrets);
      keys = byEpoch(secrets);
      disk.saveSealingSecrets(secrets);
    }
    return keys;
  }

  private static Map<Long, X25519Key> byEpoch(List<SealingSecret> secrets) {
    return secrets.stream()
        .collect(Collectors.toMap(SealingSecret::epoch, SealingSecret::key, (one, other) -> one));
  }
}
