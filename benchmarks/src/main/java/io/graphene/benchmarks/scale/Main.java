package io.graphene.benchmarks.scale;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.Request;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Heap;
import io.graphene.benchmarks.harness.Lane;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.scale.Member.Order;
import io.graphene.client.GrapheneClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Fills one instance with sessions and connections, and calls it in turn with one that holds ten.
 * Each instance is a process, and so is the crowd.
 */
@Command(
    name = "benchmark scale",
    mixinStandardHelpOptions = true,
    description = "Measures an instance that holds very many sessions and connections.")
public final class Main implements Callable<Integer> {
  private static final int FEW = 10;
  private static final int STEP = 10_000;
  private static final Duration TURN = Duration.ofMillis(100);
  private static final int CALLS_A_SECOND = 1000;

  @Option(names = "--sessions", description = "Idle sessions (default: 100,000).")
  private int sessions = 100_000;

  @Option(names = "--connections", description = "Open connections (default: 10,000).")
  private int connections = 10_000;

  @Option(names = "--seconds", description = "Seconds for each timing (default: 6).")
  private int seconds = 6;

  private Main() {}

  /** Runs the benchmark, and prints Markdown. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch()) {
      Path folder = scratch.path();
      Ends.makeKeys(folder);
      try (Member small = new Member(folder);
          Member large = new Member(folder);
          Member crowd = new Member(folder)) {
        long smallPort = small.ask(Order.SERVE, 0);
        long largePort = large.ask(Order.SERVE, 0);
        crowd.ask(Order.AIM, smallPort);
        // The other instance is warmed by being filled.
        crowd.ask(Order.STORM, 3L * seconds);
        crowd.ask(Order.HOLD_CONNECTIONS, FEW);
        crowd.ask(Order.AIM, largePort);
        crowd.ask(Order.STORM, seconds);
        compare(folder, smallPort, largePort);
        System.out.println("Measured on " + Machine.describe() + "\n");
        System.out.println(fill(large, crowd));
        System.out.println(compare(folder, smallPort, largePort));
        Table tails =
            new Table(
                "Calls at a steady 1,000 a second",
                "Median, µs",
                "99th percentile, µs",
                "Worst, µs");
        pace(Member.client(folder, smallPort), tails, () -> "Ten connections");
        pace(Member.client(folder, largePort), tails, () -> "Full");
        LongSupplier storm = crowd.tell(Order.STORM, seconds + 1);
        pace(
            Member.client(folder, largePort),
            tails,
            () ->
                "Full, with "
                    + Table.number(storm.getAsLong() / (seconds + 1.0))
                    + " handshakes a second");
        System.out.println(tails);
      }
    }
    return 0;
  }

  private Table fill(Member instance, Member crowd) throws IOException, InterruptedException {
    Table table = new Table("Held by one instance", "Count", "Heap, MB", "Bytes each");
    long empty = idleHeap(instance);
    long before = instance.ask(Order.COUNT, 0);
    for (int left = sessions; left > 0; left -= STEP) {
      crowd.ask(Order.LEAVE_SESSIONS, Math.min(left, STEP));
    }

    long withSessions = idleHeap(instance);
    long kept = instance.ask(Order.COUNT, 0) - before;
    row(table, "Idle signed sessions", kept, withSessions - empty);
    crowd.ask(Order.HOLD_CONNECTIONS, connections);
    long withBoth = idleHeap(instance);
    row(
        table,
        "Idle signed connections, with their sessions",
        instance.ask(Order.COUNT, 0) - before - kept,
        withBoth - withSessions);
    return table;
  }

  private static long idleHeap(Member instance) throws IOException, InterruptedException {
    Thread.sleep(Heap.UNTIL_IDLE.toMillis());
    return instance.ask(Order.WEIGH, 0);
  }

  private static void row(Table table, String what, long count, long bytes) {
    table.row(what, count, bytes / (double) (1 << 20), bytes / (double) count);
  }

  private Table compare(Path folder, long smallPort, long largePort) {
    Table table =
        new Table("A signed call of 100 B, median µs", "Ten connections", "Full", "Full / ten");
    for (ConnectionPolicy policy :
        List.of(ConnectionPolicy.KEEP_OPEN, ConnectionPolicy.RECONNECT)) {
      var workload =
          new Lane.Workload(
              policy == ConnectionPolicy.KEEP_OPEN ? "Open" : "Reconnect", policy, 100, 1);
      try (Lane small = new Lane(workload, Member.client(folder, smallPort), null);
          Lane large = new Lane(workload, Member.client(folder, largePort), null)) {
        Lane.takeTurns(List.of(small, large), TURN, seconds / 2.0);
        small.startMeasuring();
        large.startMeasuring();
        Lane.takeTurns(List.of(small, large), TURN, seconds);
        double few = small.result().median();
        double many = large.result().median();
        table.row(workload.name(), few, many, Table.ratio(many / few));
      }
    }
    return table;
  }

  /** Times each call from when it was due, so that a stall counts against every call it delays. */
  private void pace(GrapheneClient.Builder builder, Table table, Supplier<String> title) {
    Request request = Request.of("echo", new byte[100]);
    List<CompletableFuture<Long>> calls = new ArrayList<>();
    try (GrapheneClient client = builder.build()) {
      client.send(request);
      long start = System.nanoTime();
      for (int i = 0; i < seconds * CALLS_A_SECOND; i++) {
        long due = start + SECONDS.toNanos(i) / CALLS_A_SECOND;
        while (System.nanoTime() - due < 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        calls.add(client.sendAsync(request).thenApply(response -> System.nanoTime() - due));
      }
      double[] micros = calls.stream().mapToDouble(call -> call.join() / 1e3).sorted().toArray();
      table.row(
          title.get(),
          micros[micros.length / 2],
          micros[micros.length * 99 / 100],
          micros[micros.length - 1]);
    }
  }
}
