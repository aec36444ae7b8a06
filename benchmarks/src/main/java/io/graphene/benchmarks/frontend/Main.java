package io.graphene.benchmarks.frontend;

import static io.graphene.ConnectionPolicy.KEEP_OPEN;
import static io.graphene.ConnectionPolicy.RECONNECT;

import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Lane;
import io.graphene.benchmarks.harness.Lane.Result;
import io.graphene.benchmarks.harness.Lane.Workload;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Table;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Sends the same calls to one instance directly, through the front end and through HAProxy. The
 * three paths take short turns in random order, so that the machine's moods touch them alike.
 */
@Command(
    name = "benchmark frontend",
    mixinStandardHelpOptions = true,
    description = "Measures what the front end adds to a call, beside HAProxy.")
public final class Main implements Callable<Integer> {
  private static final Duration TURN = Duration.ofMillis(40);
  private static final Workload OPEN = new Workload("open, 100 B", KEEP_OPEN, 100, 1);
  private static final Workload RECONNECTING = new Workload("reconnect, 100 B", RECONNECT, 100, 1);
  private static final Workload BULK =
      new Workload("open, 1 MiB, 4 in flight", KEEP_OPEN, 1 << 20, 4);

  private final Ends ends = Ends.generate(Suite.DEFAULT);

  @Option(names = "--warmup", description = "Seconds of warm-up at the start (default: 20).")
  private double warmup = 20;

  @Option(
      names = "--seconds",
      description = "Seconds of measuring for each workload (default: 12).")
  private double seconds = 12;

  private record Results(Result direct, Result frontEnd, Result haproxy) {}

  private Main() {}

  /** Runs the benchmark, and prints Markdown. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    String version;
    try {
      version = Relays.haproxyVersion();
    } catch (IOException e) {
      System.err.println("this benchmark needs haproxy on the PATH");
      return 1;
    }
    GrapheneServer instance =
        ends.server()
            .ioThreads(1)
            .permitUnsigned()
            .handleAsync(
                "echo", request -> CompletableFuture.completedFuture(Response.of(request.body())))
            .start();
    int haproxyPort = Child.freePort();
    try (Child frontEnd = Relays.frontEnd(instance.port());
        Child haproxy = Relays.haproxy(haproxyPort, instance.port())) {
      int frontEndPort = frontEnd.awaitListening();
      haproxy.awaitPort(haproxyPort);
      List<Results> all = new ArrayList<>();
      for (Workload workload : List.of(RECONNECTING, OPEN, BULK)) {
        try (Lane direct = new Lane(workload, client(instance.port()), null);
            Lane ours = new Lane(workload, client(frontEndPort), frontEnd);
            Lane theirs = new Lane(workload, client(haproxyPort), haproxy)) {
          List<Lane> lanes = List.of(direct, ours, theirs);
          // Only the first workload finds the relays cold.
          Lane.takeTurns(lanes, TURN, all.isEmpty() ? warmup : warmup / 3);
          lanes.forEach(Lane::startMeasuring);
          Lane.takeTurns(lanes, TURN, seconds);
          all.add(new Results(direct.result(), ours.result(), theirs.result()));
        }
      }
      System.out.println(Machine.describe() + " HAProxy " + version + ".\n");
      print(all.get(1), all.get(0), all.get(2));
    } finally {
      instance.shutdown(Duration.ZERO);
    }
    return 0;
  }

  private GrapheneClient.Builder client(int port) {
    return ends.client(port).unsigned();
  }

  private static void print(Results open, Results reconnecting, Results bulk) {
    Table table =
        new Table("Workload", "Figure", "Direct", "Front end", "HAProxy", "Ours / theirs");
    latency(table, OPEN, open);
    latency(table, RECONNECTING, reconnecting);
    row(
        table,
        BULK,
        "MB/s each way",
        bulk.direct.megabytesPerSecond(),
        bulk.frontEnd.megabytesPerSecond(),
        bulk.haproxy.megabytesPerSecond());
    row(table, BULK, "relay CPU, us a call", "-", bulk.frontEnd.cpu(), bulk.haproxy.cpu());
    System.out.print(table);
  }

  private static void latency(Table table, Workload workload, Results results) {
    Result direct = results.direct;
    Result ours = results.frontEnd;
    Result theirs = results.haproxy;
    double base = direct.median();
    row(table, workload, "median, us", base, ours.median(), theirs.median());
    row(table, workload, "**added, us**", "-", ours.median() - base, theirs.median() - base);
    row(table, workload, "99th percentile, us", direct.p99(), ours.p99(), theirs.p99());
    row(table, workload, "relay CPU, us a call", "-", ours.cpu(), theirs.cpu());
  }

  private static void row(
      Table table, Workload workload, String figure, Object direct, double ours, double theirs) {
    table.row(workload.name(), figure, direct, ours, theirs, Table.ratio(ours / theirs));
  }
}
