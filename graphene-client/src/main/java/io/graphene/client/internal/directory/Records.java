package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Revocations;
import io.graphene.internal.trust.Roots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Key records from memory, else the disk, else the key server. A record never changes. */
final class Records {
  private static final int IN_MEMORY = 100_000;

  private final KeyServerLink link;
  private final FolderCache disk;
  private final Cache<KeyId, KeyRecord> memory =
      Caffeine.newBuilder().maximumSize(IN_MEMORY).build();

  // An empty answer stands for a key that is known, and revoked or retired.
  private final Lookups<KeyId, Optional<KeyRecord>> lookups = new Lookups<>(4, this::fetch);

  Records(KeyServerLink link, FolderCache disk) {
    this.link = link;
    this.disk = disk;
  }

  CompletableFuture<KeyRecord> find(KeyId key) {
    KeyRecord known = memory.getIfPresent(key);
    if (known != null) {
      return completedFuture(known);
    }
    return completedFuture(key).thenComposeAsync(this::load, Background.DISK);
  }

  private CompletableFuture<KeyRecord> load(KeyId key) {
    Optional<KeyRecord> stored =
        Optional.ofNullable(memory.getIfPresent(key)).or(() -> disk.record(key, link.roots()));
    if (stored.isPresent()) {
      memory.put(key, stored.get());
      return completedFuture(stored.get());
    }
    return lookups
        .find(key)
        .thenApply(answer ->
            answer
                .orElseThrow(() -> KeyRecord.unknown(key))
                .orElseThrow(() -> Revocations.refusal(key)));
  }

  private CompletableFuture<Map<KeyId, Optional<KeyRecord>>> fetch(List<KeyId> keys) {
    return link.call(Call.RECORDS, new Call.Keys(keys.stream().map(KeyId::toString).toList()))
        .thenCompose(answer -> link.verified(roots -> verify(answer, roots)))
        .thenApplyAsync(this::keep, Background.DISK);
  }

  private static Map<KeyId, Optional<KeyRecord>> verify(Call.Records answer, Roots roots) {
    Map<KeyId, Optional<KeyRecord>> found = new HashMap<>();
    for (byte[] encoded : answer.records()) {
      KeyRecord record = roots.check(KeyRecord.decode(encoded));
      found.put(record.id(), Optional.of(record));
    }
    answer.withdrawn().forEach(key -> found.put(KeyId.require(key), Optional.empty()));
    return found;
  }

  private Map<KeyId, Optional<KeyRecord>> keep(Map<KeyId, Optional<KeyRecord>> found) {
    for (Optional<KeyRecord> each : found.values()) {
      each.ifPresent(record -> {
        memory.put(record.id(), record);
        disk.saveRecord(record);
      });
    }
    return found;
  }
}
