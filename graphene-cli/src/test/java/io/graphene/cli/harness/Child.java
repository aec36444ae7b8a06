package io.graphene.cli.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A command in a process of its own. */
final class Child extends Running {
  private final Process process;

  Child(List<String> command, byte[] input, Map<String, String> environment) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("GRAPHENE_.*|.*JAVA_.*OPT.*"));
    builder.environment().putAll(environment);
    process = start(builder);
    var unused =
        pump(() -> {
          try (var in = process.getOutputStream()) {
            in.write(input);
          }
        });
    unused =
        CompletableFuture.allOf(
                pump(() -> process.getInputStream().transferTo(out)),
                pump(() -> process.getErrorStream().transferTo(err)),
                process.onExit())
            .whenComplete((done, failure) -> exit.complete(process.exitValue()));
  }

  @Override
  public long pid() {
    return process.pid();
  }

  // Through the handle, since Process.destroy would also close the pipes.
  @Override
  public void terminate() {
    process.toHandle().destroy();
  }

  @Override
  public void hangUp() {
    start(new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid())).onExit().join();
  }

  @Override
  public void kill() {
    process.toHandle().destroyForcibly();
    result();
  }

  private static Process start(ProcessBuilder builder) {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Transfer {
    void run() throws IOException;
  }

  private static CompletableFuture<Void> pump(Transfer transfer) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            transfer.run();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        task -> new Thread(task).start());
  }
}
