package io.graphene.cli.service;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.graphene.EventListener;
import io.graphene.Reason;
import io.graphene.internal.crypto.Providers;
import io.graphene.internal.netty.Transport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Metrics in Prometheus's text format. No label's value comes from a peer. */
final class PrometheusMetrics implements Metrics, AutoCloseable {
  private static final String PREFIX = "graphene.";
  private static final Duration[] BUCKETS =
      LongStream.of(100, 1000, 10_000, 100_000, 1_000_000, 10_000_000)
          .flatMap(micros -> LongStream.of(micros, micros * 5 / 2, micros * 5))
          .mapToObj(micros -> Duration.ofNanos(micros * 1000))
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  // Micrometer holds what it polls only weakly.
  private final List<DoubleSupplier> polled = new CopyOnWriteArrayList<>();

  PrometheusMetrics() {
    new JvmMemoryMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    gauge("transport.provider", "The socket library in use", () -> 1, "name", Transport.name());
  }

  @Override
  public EventListener events() {
    String help = "The library in use for each job";
    gauge(
        "crypto.provider",
        help,
        () -> 1,
        "job",
        "signatures",
        "name",
        Providers.signatureProvider());
    gauge("crypto.provider", help, () -> 1, "job", "x25519", "name", Providers.agreementProvider());
    return new Events();
  }

  @Override
  public void gauge(String name, String help, DoubleSupplier value, String... tags) {
    polled.add(value);
    Gauge.builder(PREFIX + name, value, DoubleSupplier::getAsDouble)
        .description(help)
        .tags(tags)
        .register(registry);
  }

  @Override
  public void counter(String name, String help, DoubleSupplier value, String... tags) {
    polled.add(value);
    FunctionCounter.builder(PREFIX + name, value, DoubleSupplier::getAsDouble)
        .description(help)
        .tags(tags)
        .register(registry);
  }

  String scrape() {
    return registry.scrape();
  }

  @Override
  public void close() {
    registry.close();
  }

  private Counter tally(String name, String help, String result) {
    return Counter.builder(PREFIX + name)
        .description(help)
        .tag("result", result)
        .register(registry);
  }

  /** A counter for each way in which something can end. */
  private final class Outcomes {
    private final Map<Reason, Counter> failures = new ConcurrentHashMap<>();
    private final String name;
    private final String help;
    private final Counter successes;

    Outcomes(String name, String help) {
      this.name = name;
      this.help = help;
      this.successes = tally(name, help, "ok");
    }

    void count(@Nullable Reason failure) {
      (failure == null ? successes : failures.computeIfAbsent(failure, this::register)).increment();
    }

    private Counter register(Reason failure) {
      return tally(name, help, failure.name().toLowerCase(Locale.ROOT));
    }
  }

  private final class Events implements EventListener {
    private final Outcomes handshakes = new Outcomes("handshakes", "Full handshakes");
    private final Outcomes reconnections = new Outcomes("reconnections", "Reconnections by RECON");
    private final Outcomes calls = new Outcomes("calls", "Calls that have ended");
    private final Outcomes connections =
        new Outcomes("connections.ended", "Connections that ended");
    private final Timer latency =
        Timer.builder(PREFIX + "call.duration")
            .description("Time from a call's start to its response")
            .serviceLevelObjectives(BUCKETS)
            .register(registry);

    @Override
    public void handshake(@Nullable Reason failure) {
      handshakes.count(failure);
    }

    @Override
    public void reconnection(boolean resumed) {
      reconnections.count(resumed ? null : Reason.SESSION_EXPIRED);
    }

    @Override
    public void call(long nanos, @Nullable Reason failure) {
      calls.count(failure);
      if (failure == null) {
        latency.record(nanos, NANOSECONDS);
      }
    }

    @Override
    public void connectionEnded(Reason reason) {
      connections.count(reason == Reason.CLOSED ? null : reason);
    }
  }
}
