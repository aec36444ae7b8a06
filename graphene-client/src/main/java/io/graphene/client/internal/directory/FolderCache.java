package io.graphene.client.internal.directory;

import io.graphene.GrapheneException;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.FeedPosition;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.RevocationFile;
import io.graphene.internal.trust.Revocations;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.trust.SealingKey;
import io.graphene.internal.trust.SealingSecret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.event.Level;

/**
 * What a peer keeps in its identity folder, so that it can restart while the key server is down. A
 * damaged entry counts as absent, and a failed write costs only a warning. Its methods block.
 */
final class FolderCache {
  private static final ThrottledLog LOG = new ThrottledLog(FolderCache.class);

  private final IdentityFolder folder;
  private final Path cache;
  private volatile boolean closed;

  private record Heard(int format, long time, FeedPosition position) {}

  FolderCache(IdentityFolder folder) {
    this.folder = folder;
    this.cache = folder.path().resolve("cache");
  }

  Optional<KeyRecord> record(KeyId key, Roots roots) {
    return read(recordFile(key), file -> roots.check(KeyRecord.decode(Disk.read(file, Disk.SMALL))))
        .filter(record -> record.id().equals(key));
  }

  Optional<SealingKey> sealingKey(String name, Roots roots) {
    return read(
        sealingFile(name), file -> SealingKey.verify(Disk.read(file, Disk.SMALL), name, roots));
  }

  Optional<Revocations> revocations() {
    RevocationFile stored = folder.revocationFile();
    return read(stored.path(), file -> stored.read()).flatMap(list -> list);
  }

  /** Returns how long ago a list that reaches this place was known to be complete. */
  Optional<Duration> ageOf(FeedPosition reached) {
    // A time in the future means that the clock has stepped, and is no proof of freshness.
    return read(heardFile(), file -> Disk.json(file, Heard.class, Function.identity()))
        .filter(heard -> !heard.position.isAhead(reached))
        .map(heard -> Duration.ofMillis(System.currentTimeMillis() - heard.time).abs());
  }

  List<SealingSecret> sealingSecrets() {
    return read(folder.path(), any -> folder.sealingSecrets()).orElse(List.of());
  }

  void saveRecord(KeyRecord record) {
    write(() -> Disk.cache(recordFile(record.id()), record.encode()));
  }

  void saveSealingKey(String name, byte[] signed) {
    write(() -> Disk.cache(sealingFile(name), signed));
  }

  void saveSealingSecrets(List<SealingSecret> secrets) {
    write(() -> folder.saveSealingSecrets(secrets));
  }

  void saveRoots(Roots roots) {
    write(() -> folder.saveRoots(roots));
  }

  /** See {@link RevocationFile#add}. Returns whether the news is now on the disk. */
  boolean saveRevocations(Revocations news, Revocations whole) {
    return write(() -> folder.change(() -> folder.revocationFile().add(news, whole)));
  }

  /** Notes that the feed ended at a place, at this time on the wall clock. */
  void saveHeard(FeedPosition end, long time) {
    write(() -> Disk.cache(heardFile(), Json.write(new Heard(1, time, end))));
  }

  /** Stops writing and, unless this is an event loop, waits for a write that is under way. */
  void close() {
    closed = true;
    if (!Transport.onEventLoop()) {
      write(() -> {});
    }
  }

  private Path heardFile() {
    return cache.resolve("heard.json");
  }

  private Path recordFile(KeyId key) {
    return cache.resolve("key-" + key);
  }

  private Path sealingFile(String name) {
    return cache.resolve("name-" + name.replace('/', '+'));
  }

  private static <T> Optional<T> read(Path file, Function<Path, T> reader) {
    try {
      return Files.exists(file) ? Optional.of(reader.apply(file)) : Optional.empty();
    } catch (GrapheneException e) {
      LOG.log(Level.WARN, () -> "passing over a damaged entry of " + file + ": " + e.getMessage());
      return Optional.empty();
    }
  }

  private synchronized boolean write(Runnable action) {
    try {
      if (!closed) {
        action.run();
      }
      return !closed;
    } catch (GrapheneException e) {
      LOG.log(Level.WARN, () -> "a restart will need the key server: " + e.getMessage());
      return false;
    }
  }
}
