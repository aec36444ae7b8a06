package io.graphene.cli.soak;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.graphene.cli.harness.StatusPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Measures the processes that live through the run. It needs Linux, for {@code /proc}. */
final class Sampler {
  private static final Duration PERIOD = Duration.ofSeconds(10);
  private static final double MIB = 1 << 20;

  /** The front end's sockets for UDP follow the rate of the junk, which a busy machine lowers. */
  private static final int UDP_SOCKETS = 500;

  private static final String JCMD =
      Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();

  private final Run run;
  private final Server frontEnd;
  private final Path table;
  private final Map<String, Trend> trends = new LinkedHashMap<>();

  Sampler(Run run, Fleet fleet) {
    this.run = run;
    this.frontEnd = fleet.frontEnd;
    this.table = fleet.folder.resolve("samples.tsv");
    run.repeat(
        "sampling",
        PERIOD,
        () -> {
          sample(fleet.steady());
          sample(fleet.frontEnd);
          if (run.elapsed().compareTo(Trend.warmUp(run.length)) > 0) {
            sample(fleet.keyServer);
          }
        });
  }

  /** Adds its findings and returns its report. */
  String judge() {
    return trends.values().stream()
        .map(trend -> trend.judge(run.length, run.findings))
        .collect(joining("\n", Trend.HEADING + "\n", ""));
  }

  private void sample(Server server) throws IOException, InterruptedException {
    long pid = server.process().pid();
    collectGarbage(pid);
    String page = new StatusPages(server.process()).metrics();
    List<String> status = Files.readAllLines(Path.of("/proc/" + pid + "/status"));
    // A full collection leaves all that lives in the old generation.
    double heap = StatusPages.sum(page, "jvm_memory_used_bytes", "Tenured");
    double direct = StatusPages.sum(page, "jvm_buffer_memory_used_bytes", "direct");
    record(server, "heap, MiB", heap / MIB, 2);
    record(server, "direct, MiB", direct / MIB, 4);
    record(server, "RSS, MiB", field(status, "VmRSS:") / 1024, 16);
    record(server, "threads", field(status, "Threads:"), 10);
    try (Stream<Path> files = Files.list(Path.of("/proc/" + pid + "/fd"))) {
      record(server, "files", (double) files.count(), server.equals(frontEnd) ? UDP_SOCKETS : 100);
    }
  }

  private void record(Server server, String measure, double value, double allowance)
      throws IOException {
    String name = server.name + ": " + measure;
    Duration now = run.elapsed();
    trends.computeIfAbsent(name, key -> new Trend(name, allowance)).add(now, value);
    Files.writeString(
        table, "%d\t%s\t%.2f%n".formatted(now.toSeconds(), name, value), CREATE, APPEND);
  }

  private static void collectGarbage(long pid) throws IOException, InterruptedException {
    Process jcmd =
        new ProcessBuilder(JCMD, "-J-XX:TieredStopAtLevel=1", "" + pid, "GC.run")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectErrorStream(true)
            .start();
    if (!jcmd.waitFor(60, SECONDS) || jcmd.exitValue() != 0) {
      jcmd.destroyForcibly();
      throw new IOException("jcmd could not collect the garbage of process " + pid);
    }
  }

  private static double field(List<String> status, String name) {
    String line = status.stream().filter(each -> each.startsWith(name)).findFirst().orElseThrow();
    return Double.parseDouble(line.replaceAll("\\D", ""));
  }
}
