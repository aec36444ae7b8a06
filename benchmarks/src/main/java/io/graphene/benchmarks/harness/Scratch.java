package io.graphene.benchmarks.harness;

import io.graphene.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder, which closing deletes. */
public final class Scratch implements AutoCloseable {
  private final Path path;

  /** Makes the folder. */
  public Scratch() throws IOException {
    path = Files.createTempDirectory("graphene-benchmark");
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      files.sorted(Comparator.reverseOrder()).forEach(Disk::delete);
    }
  }
}
