package io.graphene.benchmarks.measure;

import io.graphene.benchmarks.peers.Peer;
import io.graphene.internal.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a run measured, as it is saved. */
public record Results(
    int version,
    String machine,
    List<Timing> timings,
    List<Memory> memory,
    List<Primitives> primitives) {
  private static final int VERSION = 3;

  /**
   * One cell's figures, each for one call.
   *
   * @param micros the median of the iterations' means
   * @param spread half of the iterations' interquartile range, over the median
   * @param serverMicros CPU time on the server's threads
   * @param serverAllocated bytes of heap that those threads allocated
   * @param wireBytes TCP payload in both directions
   * @param compiling the JIT's time as a share of one core, in the median iteration
   */
  public record Timing(
      Cell cell,
      double micros,
      double spread,
      double serverMicros,
      double serverAllocated,
      double wireBytes,
      double compiling) {
    /** Returns the bytes on the wire beyond the two bodies. */
    public double addedBytes() {
      return wireBytes - 2.0 * cell.size();
    }
  }

  /** The bytes of heap that a server retains for each idle session, and each idle connection. */
  public record Memory(Peer peer, double session, double connection) {}

  /** Creates results in the current format. */
  public Results(
      String machine, List<Timing> timings, List<Memory> memory, List<Primitives> primitives) {
    this(VERSION, machine, timings, memory, primitives);
  }

  /** Reads saved results. */
  public static Results read(Path file) throws IOException {
    Results results = Json.read(Files.readAllBytes(file), Results.class, file.toString());
    if (results.version != VERSION) {
      throw new IOException(file + " has format " + results.version + ", not " + VERSION);
    }
    return results;
  }

  /** Saves them. */
  public void write(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.write(file, Json.pretty(this));
  }

  /** Returns these results and later ones together. */
  public Results and(Results later) {
    return new Results(
        later.machine,
        Stream.concat(timings.stream(), later.timings.stream()).toList(),
        Stream.concat(memory.stream(), later.memory.stream()).toList(),
        Stream.concat(primitives.stream(), later.primitives.stream()).toList());
  }

  public Optional<Timing> timingOf(Cell cell) {
    return timings.stream().filter(timing -> timing.cell().equals(cell)).findFirst();
  }

  public Optional<Memory> memoryOf(Peer peer) {
    return memory.stream().filter(retained -> retained.peer() == peer).findFirst();
  }
}
