package io.graphene.cli.soak;

import io.graphene.cli.command.Units;
import io.graphene.internal.files.Disk;
import io.graphene.testing.Background;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Runs a fleet on loopback under faults for a set time, and exits with 1 unless it stayed correct,
 * available and flat. {@code bin/soak} starts it, and docs/limits.md gives the method.
 */
public final class Soak {
  /** For starting, and for what is in flight at the end. Past it the soak ends regardless. */
  private static final Duration OVERTIME = Duration.ofMinutes(3);

  private Soak() {}

  /** Takes the folder of the jars, and a time such as {@code 15m}. */
  public static void main(String[] args) throws IOException {
    Duration length = length(args[1]);
    Path folder = Files.createTempDirectory("graphene-soak-");
    Runtime.getRuntime().addShutdownHook(new Thread(Soak::endChildren));
    var _ =
        Background.run(() -> {
          Thread.sleep(length.plus(OVERTIME).toMillis());
          System.out.println("FAILED: the soak did not end in time; see " + folder);
          System.exit(1);
        });
    Findings findings = new Findings();
    try (Fleet fleet = new Fleet(Path.of(args[0]), folder, findings)) {
      soak(fleet, length, findings);
    } catch (Exception | AssertionError e) {
      findings.add("the soak broke off: " + e);
    }
    if (findings.isEmpty()) {
      delete(folder);
      System.out.println("PASSED");
    } else {
      findings.lines().forEach(line -> System.out.println("FAILED: " + line));
      System.out.println("The servers' logs and the samples are in " + folder);
    }
    System.exit(findings.isEmpty() ? 0 : 1);
  }

  private static void soak(Fleet fleet, Duration length, Findings findings) throws Exception {
    fleet.start();
    Run run = new Run(length, findings);
    Ledger ledger = new Ledger(findings);
    Outages outages = new Outages();
    Callers callers = new Callers(run, fleet, ledger, outages);
    Junk junk = new Junk(run, fleet);
    SlowPeers slow = new SlowPeers(run, fleet);
    Faults faults = new Faults(run, fleet, outages);
    Sampler sampler = new Sampler(run, fleet);
    run.repeat("receipts", Duration.ofSeconds(1), () -> ledger.collect(fleet.receipts()));
    System.out.println("Soaking for " + length.toSeconds() + " s");

    run.awaitEnd();
    fleet.stop();
    ledger.collect(fleet.receipts());

    Stream.of(callers.judge(), ledger.judge(), faults.judge(), junk.judge(), slow.judge())
        .forEach(report -> System.out.println("\n" + report));
    System.out.println("\n" + sampler.judge() + "\n");
  }

  private static Duration length(String text) {
    try {
      Duration length = Units.duration(text);
      if (length.compareTo(Duration.ofMinutes(1)) >= 0) {
        return length;
      }
      System.err.println("soak: " + text + " is too short; give at least 1m");
    } catch (RuntimeException e) {
      System.err.println("soak: " + e.getMessage());
    }
    System.exit(2);
    throw new AssertionError();
  }

  private static void endChildren() {
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(Disk::delete);
    }
  }
}
