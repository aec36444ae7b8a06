package io.graphene.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.cli.Graphene;
import io.graphene.cli.command.Signals;
import io.graphene.cli.command.Terminal;
import java.io.ByteArrayInputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A command on a thread of this JVM. */
final class InProcess extends Running implements Signals {
  private final CompletableFuture<Runnable> onStop = new CompletableFuture<>();
  private final CompletableFuture<Runnable> onReload = new CompletableFuture<>();
  private final Thread thread;

  InProcess(List<String> args, byte[] input, boolean interactive, Map<String, String> environment) {
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            interactive,
            environment,
            this);
    thread = new Thread(() -> exit.complete(Graphene.run(terminal, args.toArray(String[]::new))));
    thread.setUncaughtExceptionHandler((failed, error) -> exit.completeExceptionally(error));
    thread.start();
  }

  @Override
  public void onStop(Runnable action) {
    onStop.complete(action);
  }

  @Override
  public void onReload(Runnable action) {
    onReload.complete(action);
  }

  @Override
  public long pid() {
    return ProcessHandle.current().pid();
  }

  @Override
  public void terminate() {
    var _ = onStop.thenAccept(Runnable::run);
  }

  @Override
  public void hangUp() {
    var _ = onReload.thenAccept(Runnable::run);
  }

  @Override
  public void kill() {
    thread.interrupt();
    result();
  }
}
