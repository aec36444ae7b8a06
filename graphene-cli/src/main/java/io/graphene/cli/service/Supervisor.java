package io.graphene.cli.service;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Terminal;
import io.graphene.internal.netty.Address;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after a running service, on its command's thread: it says where the service listens,
 * reloads its configuration, and drains it on SIGTERM.
 */
final class Supervisor<C extends ServiceCommand<C>> {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final long WATCH_MILLIS = 500;

  private final Service<C> service;
  private final @Nullable ConfigFile<C> file;
  private final Semaphore signalled = new Semaphore(0);
  private final AtomicLong reloads = new AtomicLong();
  private final AtomicLong failedReloads = new AtomicLong();
  private volatile boolean stopping;
  private Duration grace;

  Supervisor(Service<C> service, Duration grace, @Nullable ConfigFile<C> file) {
    this.service = service;
    this.grace = grace;
    this.file = file;
  }

  /** Returns once the service has stopped. */
  void serve(Terminal terminal, @Nullable StatusServer pages) throws InterruptedException {
    Duration patience = Duration.ZERO;
    try {
      terminal.signals().onReload(signalled::release);
      terminal.signals().onStop(this::stop);
      String announcement = "listening on " + Address.of(service.address());
      if (pages != null) {
        publishOn(pages);
        announcement += System.lineSeparator() + "status on " + pages.address();
      }
      // In one write, so that a script may read the first line and close its pipe.
      terminal.out().print(announcement + System.lineSeparator());
      watch();
      patience = grace;
      LOG.info("draining, for at most {} s", patience.toSeconds());
    } finally {
      service.shutdown().accept(patience);
    }
    LOG.info("stopped");
  }

  private void publishOn(StatusServer pages) {
    String help = "Reloads of the configuration file";
    pages.metrics().counter("config.reloads", help, reloads::get, "result", "ok");
    pages.metrics().counter("config.reloads", help, failedReloads::get, "result", "failed");
    pages.readyWhen(() -> !stopping && service.ready().getAsBoolean());
  }

  private void stop() {
    stopping = true;
    signalled.release();
  }

  private void watch() throws InterruptedException {
    while (true) {
      boolean hangUp = signalled.tryAcquire(WATCH_MILLIS, MILLISECONDS);
      if (stopping) {
        return;
      } else if (file != null && (hangUp || file.hasChanged())) {
        reload(file);
      } else if (hangUp) {
        LOG.info("there is no --config file to reload");
      }
    }
  }

  private void reload(ConfigFile<C> file) {
    try {
      C next = file.load();
      service.reconfigure().accept(next);
      grace = next.grace();
    } catch (RuntimeException e) {
      failedReloads.incrementAndGet();
      LOG.warn("the reload failed, so the running configuration stays: {}", Errors.describe(e));
      return;
    }
    reloads.incrementAndGet();
    Set<String> waiting = new TreeSet<>(file.keysChangedSinceStart());
    waiting.removeAll(service.reloadable());
    waiting.remove("grace");
    if (waiting.isEmpty()) {
      LOG.info("reloaded {}", file);
    } else {
      LOG.warn("reloaded {}, but a change to {} needs a restart", file, String.join(", ", waiting));
    }
  }
}
