package io.graphene.cli.service;

import io.graphene.GrapheneException;
import io.graphene.internal.files.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A small file that is polled for changes. */
final class WatchedFile {
  private final Path path;
  private byte @Nullable [] lastRead;
  private byte @Nullable [] lastSeen;

  WatchedFile(Path path) {
    this.path = path;
  }

  byte[] read() {
    // A file that cannot be read has then been tried, and is reported only once.
    lastRead = null;
    lastRead = Disk.read(path, Disk.SMALL);
    return lastRead;
  }

  /**
   * Returns whether the file differs from what was last read, and has stayed the same since the
   * last look, so that one which is still being written is left alone.
   */
  boolean hasChanged() {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      return false; // A pipe can be read only once.
    }
    byte[] before = lastSeen;
    try {
      lastSeen = Disk.read(path, Disk.SMALL);
    } catch (GrapheneException unreadable) {
      lastSeen = null;
    }
    return Arrays.equals(lastSeen, before) && !Arrays.equals(lastSeen, lastRead);
  }
}
