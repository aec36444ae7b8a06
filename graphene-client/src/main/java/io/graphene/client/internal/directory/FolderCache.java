package io.graphene.client.internal.directory;

import io.graphene.GrapheneException;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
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

  private record Heard(int format, long time) {}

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
    return read(folder.revocationsFile(), file -> folder.revocations()).flatMap(list -> list);
  }

  /** Returns how long ago the stored revocations were known to be complete. */
  Optional<Duration> age() {
    // A time in the future means that the clock has stepped, and is no proof of freshness.
    return read(cache.resolve("heard.json"), file -> Disk.json(file, Heard.class, Heard::time))
        .map(time -> Duration.ofMillis(System.currentTimeMillis() - time).abs());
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

  /** Adds to the stored list, which another process may have taken further. */
  boolean saveRevocations(Revocations list) {
    return write(
        () ->
            folder.change(
                () -> {
                  Revocations stored = revocations().orElseGet(Revocations::new);
                  stored.absorb(list);
                  Disk.replace(folder.revocationsFile(), Json.write(stored.save()));
                }));
  }

  void saveHeard() {
    Heard now = new Heard(1, System.currentTimeMillis());
    write(() -> Disk.cache(cache.resolve("heard.json"), Json.write(now)));
  }

  /** Stops writing and, unless this is an event loop, waits for a write that is under way. */
  void close() {
    closed = true;
    if (!Transport.onEventLoop()) {
      write(() -> {});
    }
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
