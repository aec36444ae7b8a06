package io.graphene.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.graphene.benchmarks.measure.Cell;
import io.graphene.benchmarks.measure.Fork;
import io.graphene.benchmarks.measure.Results;
import io.graphene.benchmarks.page.Page;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.benchmarks.report.Report;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind bin/benchmark. */
@Command(
    name = "bin/benchmark",
    description = "Times Graphene beside its peers on loopback, and prints Markdown.",
    footer =
        "%nOther benchmarks: bin/benchmark NAME, for bulk, commands, fanout, frontend,%n"
            + "keyserver, scale, suites, tunnel, udp or wide",
    sortOptions = false,
    usageHelpWidth = 100)
public final class Main implements Callable<Integer> {
  private static final int MAX_SIZE = 16 * Cell.MB;

  @Parameters(
      arity = "0..1",
      paramLabel = "PLAN",
      description =
          "One of ${COMPLETION-CANDIDATES}. The default is grid. --peer, --workload and --size"
              + " narrow a plan that is named; with none named, they pick any cells.")
  private @Nullable Plan plan;

  @Option(
      names = "--peer",
      split = ",",
      paramLabel = "PEER",
      description = "${COMPLETION-CANDIDATES}")
  private List<Peer> peers = new ArrayList<>();

  @Option(
      names = "--workload",
      split = ",",
      paramLabel = "WORKLOAD",
      description = "${COMPLETION-CANDIDATES}")
  private List<Workload> workloads = new ArrayList<>();

  @Option(names = "--size", split = ",", paramLabel = "BYTES", description = "A body's size.")
  private List<Integer> sizes = new ArrayList<>();

  @Option(
      names = "--memory",
      description = "Measures retained memory too, for cells picked by hand.")
  private boolean memory;

  @Option(names = "--pure-java", description = "Runs with -Dgraphene.native=false.")
  private boolean pureJava;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description = "The longest warm-up of a JVM's first cell (${DEFAULT-VALUE}).")
  private double warmUp = 20;

  @Option(
      names = "--time",
      paramLabel = "SECONDS",
      description = "How long each cell is timed (${DEFAULT-VALUE}).")
  private double time = 1.4;

  @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for the measuring JVMs.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Where results go (benchmarks/target/results.json).")
  private Path save = Page.root().resolve("benchmarks/target/results.json");

  @Option(
      names = "--from",
      paramLabel = "FILE",
      description = "Reports saved results, and runs nothing.")
  private @Nullable Path from;

  @Option(
      names = "--docs",
      paramLabel = "SECTION",
      description = "Puts the report into this section of docs/benchmarks.md.")
  private @Nullable String section;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  /** Runs the command. */
  public static void main(String[] arguments) {
    CommandLine command =
        new CommandLine(new Main())
            .setExecutionExceptionHandler((failure, line, parsed) -> {
              String hint = failure instanceof NoSuchFileException ? " does not exist" : "";
              line.getErr().println("benchmark: " + failure.getMessage() + hint);
              return failure instanceof IllegalArgumentException ? 2 : 1;
            });
    System.exit(command.execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Page page = section == null ? null : Page.docs(section);
    Results results = from == null ? measure() : Results.read(from);
    if (page != null) {
      results.write(page.folder().resolve(page.section() + ".json"));
      page.replace(Report.of(results, page.folder()));
    }
    System.out.write(Report.of(results, null).getBytes(UTF_8));
    System.out.flush();
    return 0;
  }

  private Results measure() throws IOException, InterruptedException {
    if (warmUp < 0 || time <= 0 || sizes.stream().anyMatch(size -> size < 0 || size > MAX_SIZE)) {
      throw new IllegalArgumentException(
          "--warmup must not be negative, --time must be positive, and --size from 0 to "
              + MAX_SIZE);
    }
    boolean byHand = plan == null && !(peers.isEmpty() && workloads.isEmpty() && sizes.isEmpty());
    Plan named = requireNonNullElse(plan, Plan.GRID);
    List<Cell> cells = byHand ? picked() : named.cells().stream().filter(this::wanted).toList();
    if (cells.isEmpty()) {
      throw new IllegalArgumentException("no cell has that peer, workload and size");
    }
    List<String> options = new ArrayList<>(jvmOptions);
    if (pureJava) {
      options.add("-Dgraphene.native=false");
    }
    List<Fork> forks = new ArrayList<>();
    for (Peer peer : cells.stream().map(Cell::peer).distinct().toList()) {
      List<Cell> own = cells.stream().filter(cell -> cell.peer() == peer).toList();
      boolean weigh = memory ? peer.supports(Workload.RECONNECT) : !byHand && named.weighs(peer);
      forks.add(new Fork(peer, own, weigh, Math.round(warmUp * 1000), Math.round(time * 1000)));
    }
    Results results = Fork.runInTurns(forks, options);
    results.write(save);
    System.err.println("saved " + save);
    return results;
  }

  private List<Cell> picked() {
    return Cell.product(
            peers.isEmpty() ? List.of(Peer.values()) : peers,
            workloads.isEmpty() ? List.of(Workload.RECONNECT) : workloads,
            sizes.isEmpty() ? List.of(100) : sizes)
        .stream()
        .distinct()
        .sorted()
        .toList();
  }

  private boolean wanted(Cell cell) {
    return (peers.isEmpty() || peers.contains(cell.peer()))
        && (workloads.isEmpty() || workloads.contains(cell.workload()))
        && (sizes.isEmpty() || sizes.contains(cell.size()));
  }
}
