package io.graphene.benchmarks.harness;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A process that a benchmark starts. It ends when it is closed, or with this JVM. */
public final class Child implements AutoCloseable {
  /** The options of a JVM whose time or memory is measured. */
  public static final List<String> MEASURING =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-XX:+AlwaysPreTouch",
          // Code that runs once in a handshake would otherwise wait minutes for the best compiler.
          "-XX:CompileThresholdScaling=0.1",
          // A full collection must leave no dead object, or retained memory is overcounted.
          "-XX:MarkSweepDeadRatio=0");

  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Pattern LISTENING = Pattern.compile("listening on \\S+:(\\d+)\\R");

  private final String program;
  private final Path log;
  private final Process process;
  private final Thread hook = new Thread(this::stop);

  private Child(List<String> command) throws IOException {
    program = command.get(0);
    log = Files.createTempFile("graphene-benchmark", ".log");
    log.toFile().deleteOnExit();
    process =
        new ProcessBuilder(command)
            .redirectOutput(log.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Starts a program. Its standard error is ours. */
  public static Child program(String... command) throws IOException {
    return new Child(List.of(command));
  }

  /** Starts a JVM with this one's options and class path. */
  public static Child java(Class<?> main, String... arguments) throws IOException {
    return java(List.of(), main, arguments);
  }

  /** Starts a JVM with this one's options and class path, and with more options. */
  public static Child java(List<String> options, Class<?> main, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return new Child(command);
  }

  /** Returns a loopback port that is free now, for a program that cannot pick its own. */
  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Waits until it prints {@code listening on HOST:PORT}, and returns the port. */
  public int awaitListening() {
    return Integer.parseInt(awaitOutput(LISTENING).group(1));
  }

  /** Waits until its standard output holds a match, and returns the first. */
  public Matcher awaitOutput(Pattern pattern) {
    return await(
        "print " + pattern,
        () -> {
          Matcher matcher = pattern.matcher(output());
          return matcher.find() ? matcher : null;
        });
  }

  /** Waits until a loopback port accepts connections. */
  public void awaitPort(int port) {
    await(
        "listen on port " + port,
        () -> {
          new Socket(InetAddress.getLoopbackAddress(), port).close();
          return port;
        });
  }

  /** Waits until it exits with code 0, and returns its standard output. */
  public String awaitSuccess(Duration limit) throws IOException, InterruptedException {
    if (!process.waitFor(limit.toMillis(), MILLISECONDS)) {
      throw new IllegalStateException(program + " ran for more than " + limit.toSeconds() + " s");
    }
    if (process.exitValue() != 0) {
      throw new IllegalStateException(
          program + " exited with code " + process.exitValue() + "\n" + output());
    }
    return output();
  }

  /** Returns its standard output so far. */
  public String output() throws IOException {
    return Files.readString(log);
  }

  /** Returns the CPU time that it and its living descendants have used. */
  public Duration cpuTime() {
    return family()
        .flatMap(member -> member.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** Returns the process, for its id or its standard input. */
  public Process process() {
    return process;
  }

  /** Ends it and its descendants, by force if they take more than two seconds. */
  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(hook);
    stop();
  }

  private void stop() {
    List<ProcessHandle> family = family().toList();
    family.forEach(ProcessHandle::destroy);
    process.onExit().completeOnTimeout(process, 2, SECONDS).join();
    family.forEach(ProcessHandle::destroyForcibly);
  }

  private Stream<ProcessHandle> family() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants());
  }

  private <T> T await(String what, Callable<@Nullable T> attempt) {
    long start = System.nanoTime();
    Exception failure = null;
    boolean hope = true;
    while (hope) {
      hope = process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos();
      try {
        T result = attempt.call();
        if (result != null) {
          return result;
        }
      } catch (Exception notYet) {
        failure = notYet;
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(20));
    }
    throw new IllegalStateException(program + " did not " + what, failure);
  }
}
