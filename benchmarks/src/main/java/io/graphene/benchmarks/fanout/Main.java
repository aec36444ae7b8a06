package io.graphene.benchmarks.fanout;

import static java.util.Collections.nCopies;

import com.sun.management.OperatingSystemMXBean;
import io.graphene.ConnectionPolicy;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.client.GrapheneClient;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures the CPU time of this whole process, which holds only the controller: its event loop,
 * workers and key maker, and the JVM's collector and compilers.
 */
@Command(
    name = "benchmark fanout",
    mixinStandardHelpOptions = true,
    description = "Measures a controller's CPU for fan-out, one-on-one handshakes and TLS.")
public final class Main implements Callable<Integer> {
  private static final OperatingSystemMXBean PROCESS =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  /** The process's clock ticks every 10 ms, so small steps are repeated up to this many tasks. */
  private static final int LEAST_TASKS = 500;

  @Option(names = "--instances", split = ",", description = "Default: 100,500,1000,1500,4000.")
  private List<Integer> sizes = List.of(100, 500, 1000, 1500, 4000);

  @Option(names = "--way", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Way> ways = List.of(Way.values());

  @Option(names = "--warmup", description = "Seconds of warm-up for each way (default: 8).")
  private double warmup = 8;

  private enum Way {
    DEFAULT_FAN_OUT,
    DEFAULT_ONE_ON_ONE,
    PAPER_FAN_OUT,
    PAPER_ONE_ON_ONE,
    JDK_TLS
  }

  private Main() {}

  /** Runs the benchmark, and prints Markdown. */
  public static void main(String[] arguments) {
    // Left alone, the JDK's client also makes a P-256 share, which the server then ignores.
    System.setProperty("jdk.tls.namedGroups", "x25519");
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (Scratch scratch = new Scratch()) {
      measure(scratch.path());
    }
    return 0;
  }

  private void measure(Path folder) throws IOException, GeneralSecurityException {
    Instances.makeKeys(folder);
    try (Child instances = Child.java(Instances.class, folder.toString())) {
      Matcher ports = instances.awaitOutput(Pattern.compile("ports (\\d+) (\\d+) ready"));
      Map<Way, Controller> controllers = new EnumMap<>(Way.class);
      for (Way way : ways) {
        controllers.put(way, controller(way, folder, ports));
      }
      // Twice round, since one way's warm-up undoes code that was compiled for another.
      for (int pass = 0; pass < 2; pass++) {
        controllers.values().forEach(controller -> warm(controller, warmup / 2));
      }
      report(controllers);
    }
  }

  private void report(Map<Way, Controller> controllers) {
    Table table =
        new Table(
            "Instances",
            "`paper` fan-out, ms",
            "`paper` one-on-one, ms",
            "Fan-out / one-on-one",
            "`default` fan-out, ms",
            "`default` one-on-one, ms",
            "Fan-out / one-on-one",
            "JDK TLS 1.3, ms",
            "TLS / `default` fan-out");
    for (int size : sizes) {
      Map<Way, Double> cpu = new EnumMap<>(Way.class);
      controllers.forEach((way, controller) -> cpu.put(way, millisecondsAStep(controller, size)));
      table.row(
          size,
          figure(cpu, Way.PAPER_FAN_OUT),
          figure(cpu, Way.PAPER_ONE_ON_ONE),
          ratio(cpu, Way.PAPER_FAN_OUT, Way.PAPER_ONE_ON_ONE),
          figure(cpu, Way.DEFAULT_FAN_OUT),
          figure(cpu, Way.DEFAULT_ONE_ON_ONE),
          ratio(cpu, Way.DEFAULT_FAN_OUT, Way.DEFAULT_ONE_ON_ONE),
          figure(cpu, Way.JDK_TLS),
          ratio(cpu, Way.JDK_TLS, Way.DEFAULT_FAN_OUT));
    }
    System.out.println(Machine.describe() + "\n");
    System.out.print(table);
  }

  private static Controller controller(Way way, Path folder, Matcher ports) {
    if (way == Way.JDK_TLS) {
      // Only the client of this process's peer is used.
      EchoClient tls =
          Instances.tls(folder)
              .newClient(
                  new InetSocketAddress(
                      InetAddress.getLoopbackAddress(), Integer.parseInt(ports.group(2))));
      return Controller.inLanes(nCopies(Controller.IN_FLIGHT, tls::call));
    }
    boolean paper = way == Way.PAPER_FAN_OUT || way == Way.PAPER_ONE_ON_ONE;
    Ends ends = Ends.load(folder, paper ? Suite.PAPER : Suite.DEFAULT);
    int port = Integer.parseInt(ports.group(1));
    GrapheneClient.Builder client =
        ends.client(port).connectionPolicy(ConnectionPolicy.NEW_SESSION);
    return way == Way.PAPER_FAN_OUT || way == Way.DEFAULT_FAN_OUT
        ? Controller.fanOut(count -> client.target(ends.target(port, count)))
        : Controller.oneOnOne(client);
  }

  private static void warm(Controller controller, double seconds) {
    long start = System.nanoTime();
    do {
      controller.step(300);
    } while (System.nanoTime() - start < seconds * 1e9);
  }

  private static double millisecondsAStep(Controller controller, int size) {
    int steps = Math.max(1, LEAST_TASKS / size);
    long before = PROCESS.getProcessCpuTime();
    for (int i = 0; i < steps; i++) {
      controller.step(size);
    }
    return (PROCESS.getProcessCpuTime() - before) / 1e6 / steps;
  }

  private static Object figure(Map<Way, Double> cpu, Way way) {
    Double figure = cpu.get(way);
    return figure == null ? "-" : figure;
  }

  private static String ratio(Map<Way, Double> cpu, Way above, Way below) {
    Double one = cpu.get(above);
    Double other = cpu.get(below);
    return one == null || other == null ? "-" : Table.ratio(one / other);
  }
}
