package io.graphene.benchmarks.commands;

import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Machine;
import io.graphene.benchmarks.harness.Scratch;
import io.graphene.benchmarks.harness.Table;
import io.graphene.benchmarks.page.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each command through bin/graphene, against a real key server and instance. */
@Command(
    name = "benchmark commands",
    mixinStandardHelpOptions = true,
    description = "Times each command from start to exit, in a new JVM.")
public final class Main implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Table table = new Table("Command", "Milliseconds");
  private Path folder = Path.of("");

  @Option(names = "--runs", description = "Runs of each command, whose median counts (default: 3).")
  private int runs = 3;

  private Main() {}

  /** Runs the benchmark, and prints Markdown. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch()) {
      folder = scratch.path();
      String address = "127.0.0.1:" + Child.freePort();
      run("cks init --dir cks --address " + address);
      time("`cks init`", "cks init --dir cks-RUN --address " + address);
      try (Child keyServer = serve("`cks run`", "cks run --dir cks")) {
        members();
        try (Child instance =
            serve(
                "`instance`",
                "instance --identity service --listen 127.0.0.1:0 --allow caller --echo")) {
          callers("127.0.0.1:" + instance.awaitListening());
        }
        time("`keys rotate`", "keys rotate --identity extra-RUN");
        time("`keys revoke`", "keys revoke extra-RUN --identity cks/admin");
        time("`cks backup`", "cks backup backup-RUN --dir cks");
        time("`cks restore`", "cks restore backup-RUN --dir restored-RUN");
        time("`cks rotate`", "cks rotate --dir cks");
        keyServer.process().destroy();
      }
    }
    System.out.println("Measured on " + Machine.describe() + "\n\n" + table);
    return 0;
  }

  private void members() throws IOException, InterruptedException {
    for (String name : List.of("service", "caller")) {
      run("token " + name + " --identity cks/admin > token");
      run("enroll --identity " + name + " --token-file token");
    }
    time("`token`", "token extra-RUN --identity cks/admin > token-RUN");
    time("`enroll`", "enroll --identity extra-RUN --token-file token-RUN");
    time("`whoami`", "whoami --identity caller");
    time("`keys list`", "keys list --identity cks/admin");
    time("`identity create`", "identity create pinned --identity pinned-RUN");
  }

  private void callers(String instance) throws IOException, InterruptedException {
    String target = "service@" + instance + " --identity caller";
    time("`ping`", "ping " + target);
    for (int size : List.of(0, 7 * 1024, 65_537, 13 << 20)) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      Files.write(folder.resolve("request"), body);
      String name = String.format(Locale.ROOT, ", %,d B", size);
      time(
          "`call --receipt`" + name,
          "call " + target + " --receipt receipt.json < request > response");
      if (!Arrays.equals(Files.readAllBytes(folder.resolve("response")), body)) {
        throw new IllegalStateException("a response differs from its request");
      }
    }
    time(
        "`receipt verify`, with that response",
        "receipt verify receipt.json --trust cks/trust.json --response response");
    serve("`cfe`", "cfe --listen 127.0.0.1:0 --instance " + instance).close();
    serve("`tunnel`", "tunnel " + target + " --listen 127.0.0.1:0").close();
  }

  /** Times a command. RUN in its line stands for the number of the run. */
  private void time(String title, String line) throws IOException, InterruptedException {
    double[] millis = new double[runs];
    for (int i = 0; i < runs; i++) {
      long start = System.nanoTime();
      run(line.replace("RUN", Integer.toString(i)));
      millis[i] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    table.row(title, millis[runs / 2]);
  }

  private Child serve(String title, String line) throws IOException {
    long start = System.nanoTime();
    Child child = start(line);
    child.awaitListening();
    table.row(title + ", until it listens (one run)", (System.nanoTime() - start) / 1e6);
    return child;
  }

  private void run(String line) throws IOException, InterruptedException {
    try (Child child = start(line)) {
      child.awaitSuccess(PATIENCE);
    }
  }

  private Child start(String line) throws IOException {
    String launcher = Page.root().resolve("bin/graphene").toAbsolutePath().toString();
    return Child.program(
        "sh", "-c", "cd \"$1\" && exec \"$2\" " + line, "sh", folder.toString(), launcher);
  }
}
