package io.graphene.cli.service;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.cli.command.Action;
import io.graphene.cli.command.Errors;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/**
 * A command that starts a service, says where it listens, reloads its configuration, and drains it
 * on SIGTERM.
 *
 * <p>Any flag of a subclass may come from the configuration file, so none is marked as required:
 * {@link #start} checks them with {@link #required}.
 */
public abstract class ServiceCommand<S extends Service> extends Action {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final long WATCH_MILLIS = 500;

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
  protected abstract S start(Metrics metrics) throws IOException;

  /** Returns the keys that {@link #reconfigure} applies. A change to any other needs a restart. */
  protected Set<String> reloadable() {
    return Set.of();
  }

  /** Gives this command's values to a running service: all of them or, if it throws, none. */
  protected void reconfigure(S running) throws IOException {}

  @Override
  protected final void run() throws IOException, InterruptedException {
    ConfigFile file = config == null ? null : new ConfigFile(config, spec());
    ServiceCommand<S> settings = file == null ? this : sameKind(file.load());
    try (StatusServer pages = settings.status == null ? null : new StatusServer(settings.status)) {
      Metrics metrics = pages == null ? Metrics.NONE : pages.metrics();
      new Supervisor(settings, settings.start(metrics), file).serve(pages, metrics);
    }
  }

  @SuppressWarnings("unchecked") // The file makes a command of this one's own class.
  private ServiceCommand<S> sameKind(Object command) {
    return (ServiceCommand<S>) command;
  }

  /** Looks after a running service, on the command's thread. */
  private final class Supervisor {
    private final S service;
    private final @Nullable ConfigFile file;
    private final Semaphore signalled = new Semaphore(0);
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final AtomicLong reloads = new AtomicLong();
    private final AtomicLong failedReloads = new AtomicLong();
    private ServiceCommand<S> settings;

    Supervisor(ServiceCommand<S> settings, S service, @Nullable ConfigFile file) {
      this.settings = settings;
      this.service = service;
      this.file = file;
    }

    void serve(@Nullable StatusServer pages, Metrics metrics) throws InterruptedException {
      Duration patience = Duration.ZERO;
      try {
        terminal().signals().onReload(signalled::release);
        terminal().signals().onStop(this::stop);
        String help = "Reloads of the configuration file";
        metrics.counter("config.reloads", help, reloads::get, "result", "ok");
        metrics.counter("config.reloads", help, failedReloads::get, "result", "failed");
        if (pages != null) {
          pages.readyWhen(() -> !stopping.get() && service.isReady());
        }
        terminal().out().println("listening on " + Address.of(service.address()));
        if (pages != null) {
          terminal().out().println("status on " + pages.address());
        }
        watch();
        patience = settings.grace;
        LOG.info("draining, for at most {} s", patience.toSeconds());
      } finally {
        service.shutdown(patience);
      }
      LOG.info("stopped");
    }

    private void stop() {
      stopping.set(true);
      signalled.release();
    }

    private void watch() throws InterruptedException {
      while (true) {
        boolean hangUp = signalled.tryAcquire(WATCH_MILLIS, MILLISECONDS);
        if (stopping.get()) {
          return;
        } else if (file != null && (hangUp || file.hasChanged())) {
          reload(file);
        } else if (hangUp) {
          LOG.info("there is no --config file to reload");
        }
      }
    }

    private void reload(ConfigFile file) {
      try {
        ServiceCommand<S> next = sameKind(file.load());
        next.reconfigure(service);
        settings = next;
      } catch (IOException | RuntimeException e) {
        failedReloads.incrementAndGet();
        LOG.warn("the reload failed, so the running configuration stays: {}", Errors.describe(e));
        return;
      }
      reloads.incrementAndGet();
      Set<String> waiting = new TreeSet<>(file.keysChangedSinceStart());
      waiting.removeAll(reloadable());
      waiting.remove("grace");
      if (waiting.isEmpty()) {
        LOG.info("reloaded {}", file);
      } else {
        LOG.warn(
            "reloaded {}, but a change to {} needs a restart", file, String.join(", ", waiting));
      }
    }
  }
}
