package io.graphene.cfe.internal.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.event.Level;

/**
 * A file of instances, one a line. It is read again rather than watched, which also works through
 * swapped links and on network file systems. One thread at a time may read it.
 */
public final class InstancesFile {
  private static final ThrottledLog PROBLEMS = new ThrottledLog(InstancesFile.class);

  /** Half of a list can look like a whole one, so a change counts once it has stood this long. */
  static final long SETTLE = MILLISECONDS.toNanos(900);

  private final Path path;
  private final LongSupplier clock;
  private volatile List<Address> running;
  private Reading seen;
  private long seenAt;
  private boolean taken = true;

  private sealed interface Reading {
    record Good(List<Address> addresses) implements Reading {}

    record Bad(String problem) implements Reading {}
  }

  /**
   * Reads the file for the first time.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it cannot be used
   */
  InstancesFile(Path path, LongSupplier clock) {
    this.path = path;
    this.clock = clock;
    this.seen = read();
    if (seen instanceof Reading.Bad bad) {
      throw new GrapheneException(Reason.BAD_CONFIGURATION, bad.problem);
    }
    this.running = ((Reading.Good) seen).addresses;
  }

  /**
   * Returns what a file lists now, in order and with any duplicates.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION} if it cannot be used
   */
  public static List<Address> readOnce(Path path) {
    return new InstancesFile(path, System::nanoTime).running;
  }

  /** Returns the last good list. It is safe for many threads. */
  List<Address> running() {
    return running;
  }

  /** Looks at the file again. */
  void poll() {
    Reading reading = read();
    if (!reading.equals(seen)) {
      seen = reading;
      seenAt = clock.getAsLong();
      taken = false;
    } else if (!taken && clock.getAsLong() - seenAt >= SETTLE) {
      taken = true;
      if (reading instanceof Reading.Good good) {
        running = good.addresses;
      } else if (reading instanceof Reading.Bad bad) {
        PROBLEMS.log(Level.WARN, () -> "keeping the running list of instances: " + bad.problem);
      }
    }
  }

  private Reading read() {
    try {
      return parse(Disk.text(path).lines().toList());
    } catch (GrapheneException e) {
      return new Reading.Bad(e.getMessage());
    }
  }

  private Reading parse(List<String> lines) {
    List<Address> addresses = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String entry = lines.get(i).split("#", 2)[0].replace('\u00a0', ' ').strip();
      if (entry.indexOf('\0') >= 0) {
        return new Reading.Bad(path + " is not UTF-8 text; save it as UTF-8");
      }
      try {
        if (!entry.isEmpty()) {
          addresses.add(Roster.parse(entry));
        }
      } catch (IllegalArgumentException e) {
        return new Reading.Bad(path + ", line " + (i + 1) + ": " + e.getMessage());
      }
    }
    return addresses.isEmpty()
        ? new Reading.Bad(path + " lists no instance; write one HOST:PORT a line")
        : new Reading.Good(List.copyOf(addresses));
  }
}
