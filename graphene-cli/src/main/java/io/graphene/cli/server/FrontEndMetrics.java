package io.graphene.cli.server;

import io.graphene.cfe.FrontEnd;
import io.graphene.cfe.FrontEnd.Counts;
import io.graphene.cli.service.Metrics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The figures that a front end publishes. */
final class FrontEndMetrics {
  private record Total(String name, String help, ToDoubleFunction<Counts> value) {}

  private static final List<Total> TOTALS =
      List.of(
          new Total("cfe.handshakes", "PUBs that an instance answered", Counts::newSessions),
          new Total("cfe.reconnections", "RECONs routed", Counts::reconnections),
          new Total("cfe.expired", "RECONs whose instance is gone", Counts::expired),
          new Total("cfe.failovers", "PUBs passed to another instance", Counts::failovers),
          new Total("cfe.refused", "Connections answered with ERR", Counts::refused),
          new Total("cfe.client.bytes", "Bytes from clients", Counts::bytesFromClients),
          new Total("cfe.instance.bytes", "Bytes from instances", Counts::bytesFromInstances));

  private FrontEndMetrics() {}

  static void publish(FrontEnd cfe, Metrics metrics) {
    for (FrontEnd.State state : FrontEnd.State.values()) {
      metrics.gauge(
          "cfe.instances",
          "Instances, by what their probes show",
          () -> (double) cfe.instances().stream().filter(each -> each.state() == state).count(),
          "state",
          state.name().toLowerCase(Locale.ROOT));
    }
    metrics.gauge("cfe.connections", "Connections being relayed", () -> cfe.counts().open());
    metrics.gauge("cfe.pending", "Connections with no instance yet", () -> cfe.counts().pending());
    for (Total total : TOTALS) {
      metrics.counter(total.name, total.help, () -> total.value.applyAsDouble(cfe.counts()));
    }
  }
}
