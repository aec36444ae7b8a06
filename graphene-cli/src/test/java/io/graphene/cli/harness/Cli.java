package io.graphene.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.cli.Main;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A command line to run in a test. It runs in this JVM unless {@link #child} is called.
 *
 * <pre>{@code
 * Cli.graphene("whoami", "--identity", folder).run().ok().out();
 * try (Running instance = Cli.graphene("instance", "--echo", ...).child().start()) {
 *   String address = instance.address();
 * }
 * }</pre>
 */
public final class Cli {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto");

  private final List<String> args = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> launcher = new ArrayList<>();
  private byte[] input = {};
  private boolean interactive;

  private Cli() {}

  /** Starts a command line. Each argument is turned into text, so paths and numbers will do. */
  public static Cli graphene(Object... args) {
    return new Cli().with(args);
  }

  /** Adds arguments. */
  public Cli with(Object... more) {
    Arrays.stream(more).map(String::valueOf).forEach(args::add);
    return this;
  }

  /** Sets standard input. */
  public Cli input(byte[] bytes) {
    this.input = bytes;
    return this;
  }

  /** Sets standard input. */
  public Cli input(String text) {
    return input(text.getBytes(UTF_8));
  }

  /** Tells a command in this JVM that a person watches its standard error. */
  public Cli interactive() {
    this.interactive = true;
    return this;
  }

  /** Sets an environment variable. */
  public Cli env(String name, Object value) {
    environment.put(name, String.valueOf(value));
    return this;
  }

  /**
   * Runs it in a JVM of its own, from the test class path. That JVM has only the quick compiler,
   * unless {@code -XX:TieredStopAtLevel=4} is among the flags.
   */
  public Cli child(String... jvmFlags) {
    launcher.add(JAVA);
    launcher.addAll(QUICK_START);
    launcher.add("--enable-native-access=ALL-UNNAMED");
    launcher.addAll(List.of(jvmFlags));
    launcher.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    return this;
  }

  /** Runs it as a {@link #child} that may open 512 files. */
  public Cli childWithFewFiles() {
    launcher.addAll(List.of("sh", "-c", "ulimit -n 512 && exec \"$@\"", "sh"));
    return child();
  }

  /** Runs it with {@code java -jar}. */
  public Cli fromJar(Path jar, String... jvmFlags) {
    launcher.add(JAVA);
    launcher.addAll(QUICK_START);
    launcher.addAll(List.of(jvmFlags));
    launcher.addAll(List.of("-jar", jar.toString()));
    return this;
  }

  /** Runs it through a script. */
  public Cli through(Path script) {
    launcher.add(script.toString());
    return this;
  }

  /** Starts it, and does not wait. */
  public Running start() {
    if (launcher.isEmpty()) {
      return new InProcess(List.copyOf(args), input, interactive, Map.copyOf(environment));
    }
    List<String> command = new ArrayList<>(launcher);
    command.addAll(args);
    return new Child(command, input, environment);
  }

  /** Runs it to its end. */
  public Result run() {
    try (Running running = start()) {
      return running.result();
    }
  }
}
