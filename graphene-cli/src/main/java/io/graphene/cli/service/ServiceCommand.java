package io.graphene.cli.service;

import io.graphene.cli.command.Action;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Option;

/**
 * A command that starts a service, says where it listens, and drains it on SIGTERM.
 *
 * <p>Any flag of a subclass may come from the configuration file, so none is marked as required:
 * {@link #start} checks them with {@link #required}.
 */
public abstract class ServiceCommand<S extends Service> extends Action {
  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description = "How long to wait for work in flight after SIGTERM. Default: 30s.")
  private Duration grace = Duration.ofSeconds(30);

  /** Starts the service, and returns once it listens. */
  protected abstract S start(Metrics metrics) throws IOException;

  @Override
  protected final void run() throws IOException, InterruptedException {
    S service = start(Metrics.NONE);
    try {
      CountDownLatch stop = new CountDownLatch(1);
      terminal().signals().onStop(stop::countDown);
      terminal().out().println("listening on " + Address.of(service.address()));
      stop.await();
    } finally {
      service.shutdown(grace);
    }
  }
}
