package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.internal.trust.Roots;
import io.graphene.internal.trust.SealingKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The public sealing keys of the names that a client calls. */
final class SealingKeys {
  // Instances keep older epochs, so a key that is out of date beats a long wait for the newest.
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final KeyServerLink link;
  private final FolderCache disk;
  private final FeedFollower feed;
  private final Map<String, SealingKey> known = new ConcurrentHashMap<>();
  private final Set<String> doubted = ConcurrentHashMap.newKeySet();
  private final Lookups<String, SealingKey> lookups = new Lookups<>(1, this::fetch);

  SealingKeys(KeyServerLink link, FolderCache disk, FeedFollower feed) {
    this.link = link;
    this.disk = disk;
    this.feed = feed;
  }

  CompletableFuture<SealingKey> find(String name) {
    SealingKey key = known.get(name);
    if (key != null) {
      return newestOr(key);
    }
    return completedFuture(name)
        .thenApplyAsync(each -> disk.sealingKey(each, link.roots()), Background.DISK)
        .thenCompose(stored ->
            stored
                .map(old -> newestOr(known.computeIfAbsent(name, any -> old)))
                .orElseGet(() -> ask(name)));
  }

  void doubt(String name) {
    doubted.add(name);
  }

  private CompletableFuture<SealingKey> newestOr(SealingKey old) {
    String name = old.name();
    if (!doubted.contains(name) && old.epoch() >= feed.revocations().sealingEpoch(name)) {
      return completedFuture(old);
    }
    CompletableFuture<SealingKey> newest = ask(name).exceptionally(failure -> old);
    return feed.isConnected()
        ? newest.completeOnTimeout(old, PATIENCE.toMillis(), MILLISECONDS)
        : completedFuture(old);
  }

  private CompletableFuture<SealingKey> ask(String name) {
    return lookups.find(name).thenApply(key -> key.orElseThrow(() -> SealingKey.unknown(name)));
  }

  private CompletableFuture<Map<String, SealingKey>> fetch(List<String> names) {
    return link.call(Call.SEALING_KEYS, new Call.NameList(names))
        .thenCompose(answer ->
            link.verified(roots -> verify(answer, roots))
                .thenApplyAsync(found -> keep(answer, found), Background.DISK));
  }

  private static Map<String, SealingKey> verify(Call.SealingKeyMap answer, Roots roots) {
    Map<String, SealingKey> found = new HashMap<>();
    answer
        .keys()
        .forEach((name, signed) -> found.put(name, SealingKey.verify(signed, name, roots)));
    return found;
  }

  private Map<String, SealingKey> keep(Call.SealingKeyMap answer, Map<String, SealingKey> found) {
    known.putAll(found);
    doubted.removeAll(found.keySet());
    answer.keys().forEach(disk::saveSealingKey);
    return found;
  }
}
