package io.graphene.cli.service;

import io.graphene.cli.command.Action;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A command that starts a service, and leaves it to a {@link Supervisor}.
 *
 * <p>Any flag of a subclass may come from the configuration file, so none is marked as required:
 * {@link #start} checks them with {@link #required}.
 *
 * @param <C> the subclass itself
 */
public abstract class ServiceCommand<C extends ServiceCommand<C>> extends Action {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A TOML file whose keys are these flags. A flag wins over its key.")
  private @Nullable Path config;

  @Option(
      names = "--status",
      paramLabel = "HOST:PORT",
      description = "Serves /healthz, /readyz and /metrics over HTTP at this address.")
  private @Nullable Address status;

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description = "How long to wait for work in flight after SIGTERM. Default: 30s.")
  private Duration grace = Duration.ofSeconds(30);

  /** Starts the service, and returns once it listens. */
  protected abstract Service<C> start(Metrics metrics);

  @Override
  protected final void run() throws InterruptedException {
    ConfigFile<C> file = config == null ? null : new ConfigFile<>(config, spec());
    ServiceCommand<C> settings = file == null ? this : file.load();
    try (StatusServer pages = settings.status == null ? null : new StatusServer(settings.status)) {
      Service<C> service = settings.start(pages == null ? Metrics.NONE : pages.metrics());
      new Supervisor<>(service, settings.grace, file).serve(terminal(), pages);
    }
  }

  final Duration grace() {
    return grace;
  }
}
