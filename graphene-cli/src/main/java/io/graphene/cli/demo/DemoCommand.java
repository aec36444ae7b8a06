package io.graphene.cli.demo;

import io.graphene.GrapheneException;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Failure;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;

/** {@code graphene demo}. */
@Command(name = "demo", description = "Runs the whole system on loopback, narrates it, and exits.")
public final class DemoCommand extends Action {
  @Override
  protected void run() throws IOException {
    Thread self = Thread.currentThread();
    AtomicBoolean stopped = new AtomicBoolean();
    terminal()
        .signals()
        .onStop(() -> {
          if (!stopped.getAndSet(true)) {
            self.interrupt();
          }
        });
    try (Deployment deployment = new Deployment()) {
      new Tour(deployment, terminal().out()).show();
    } catch (InterruptedException | GrapheneException e) {
      if (e instanceof GrapheneException failure && !stopped.get()) {
        throw failure;
      }
      throw new Failure("interrupted; its servers and files are gone");
    }
    terminal().out().printf("%nThe servers have stopped, and their keys and files are deleted.%n");
  }
}
