package io.graphene.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Other people's programs, as tests find and run them. */
public final class Tools {
  private Tools() {}

  /** How a program ended, and all that it printed. */
  public record Outcome(int code, String output) {
    /** Checks that it succeeded, and returns the output. */
    public String ok() {
      assertThat(code).as("the exit code after: %s", output).isZero();
      return output;
    }
  }

  /** Does what {@link #find(String, List)} does, on the PATH alone. */
  public static Path find(String name) {
    return find(name, List.of());
  }

  /**
   * Finds a program in these folders or on the PATH. If it is missing the test is skipped or, with
   * {@code -Dgraphene.requireTools=true}, fails.
   */
  public static Path find(String name, List<Path> folders) {
    Stream<Path> path =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator)).map(Path::of);
    return Stream.concat(folders.stream(), path)
        .map(folder -> folder.resolve(name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> missing(name));
  }

  /** Skips the test for want of something or, with {@code -Dgraphene.requireTools=true}, fails. */
  public static Path missing(String what) {
    String missing = what + " is not installed";
    if (Boolean.getBoolean("graphene.requireTools")) {
      throw new AssertionError(missing);
    }
    System.err.println("skipping a test: " + missing);
    return abort(missing);
  }

  /** Runs a program to its end, for two minutes at most. */
  public static Outcome run(Object... command) throws IOException, InterruptedException {
    return run(new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList()));
  }

  /** Runs a program to its end, for two minutes at most. */
  public static Outcome run(ProcessBuilder program) throws IOException, InterruptedException {
    Path log = Files.createTempFile("graphene-tool", ".log");
    Process process = program.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      process.getOutputStream().close();
      boolean ended = process.waitFor(120, SECONDS);
      assertThat(ended)
          .as("an end to %s after: %s", program.command(), Files.readString(log))
          .isTrue();
      return new Outcome(process.exitValue(), Files.readString(log));
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }
}
