package io.graphene.cli.server;

import io.graphene.cfe.FrontEnd;
import io.graphene.cli.service.Metrics;
import io.graphene.cli.service.Service;
import io.graphene.cli.service.ServiceCommand;
import io.graphene.internal.netty.Address;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code graphene cfe}. */
@Command(name = "cfe", description = "Runs a front end, which spreads sessions over instances.")
public final class CfeCommand extends ServiceCommand<CfeCommand.Running> {
  @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Where to listen. Required.")
  private @Nullable Address listen;

  @Option(
      names = "--instance",
      paramLabel = "HOST:PORT",
      arity = "1..*",
      split = ",",
      hideParamSyntax = true,
      description = "An instance. A host name stands for all of its addresses. Repeatable.")
  private List<Address> instances = new ArrayList<>();

  @Option(
      names = "--instances-file",
      paramLabel = "FILE",
      description = "A file of instances, one HOST:PORT a line, which is watched for changes.")
  private @Nullable Path file;

  @Option(
      names = "--max-connections",
      paramLabel = "N",
      description = "The most connections to relay at once. Default: 50000.")
  private @Nullable Integer maxConnections;

  @Option(
      names = "--io-threads",
      paramLabel = "N",
      description = "The count of event loops. Default: half of the cores.")
  private @Nullable Integer ioThreads;

  @Option(names = "--udp", description = "Relays UDP as well, on the same port.")
  private boolean udp;

  @Override
  protected Running start(Metrics metrics) {
    FrontEnd.Builder builder =
        FrontEnd.builder()
            .listen(required(listen, "--listen").toString())
            .instances(addresses().toArray(String[]::new));
    if (udp) {
      builder.udp();
    }
    if (file != null) {
      builder.instancesFile(file);
    }
    if (maxConnections != null) {
      builder.maxConnections(maxConnections);
    }
    if (ioThreads != null) {
      builder.ioThreads(ioThreads);
    }
    FrontEnd frontEnd = builder.start();
    publish(frontEnd, metrics);
    return new Running(frontEnd);
  }

  @Override
  protected Set<String> reloadable() {
    return Set.of("instance", "instances-file");
  }

  @Override
  protected void reconfigure(Running running) {
    running.frontEnd().replaceInstances(addresses(), file);
  }

  private List<String> addresses() {
    if (instances.isEmpty() && file == null) {
      throw badUsage("there are no instances; give --instance or --instances-file");
    }
    return instances.stream().map(Address::toString).toList();
  }

  private static void publish(FrontEnd cfe, Metrics metrics) {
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
    count(
        cfe,
        metrics,
        "cfe.handshakes",
        "PUBs that an instance answered",
        FrontEnd.Counts::newSessions);
    count(cfe, metrics, "cfe.reconnections", "RECONs routed", FrontEnd.Counts::reconnections);
    count(cfe, metrics, "cfe.expired", "RECONs whose instance is gone", FrontEnd.Counts::expired);
    count(
        cfe,
        metrics,
        "cfe.failovers",
        "PUBs passed to another instance",
        FrontEnd.Counts::failovers);
    count(cfe, metrics, "cfe.refused", "Connections answered with ERR", FrontEnd.Counts::refused);
    count(
        cfe, metrics, "cfe.client.bytes", "Bytes from clients", FrontEnd.Counts::bytesFromClients);
    count(
        cfe,
        metrics,
        "cfe.instance.bytes",
        "Bytes from instances",
        FrontEnd.Counts::bytesFromInstances);
  }

  private static void count(
      FrontEnd cfe,
      Metrics metrics,
      String name,
      String help,
      ToDoubleFunction<FrontEnd.Counts> part) {
    metrics.counter(name, help, () -> part.applyAsDouble(cfe.counts()));
  }

  record Running(FrontEnd frontEnd) implements Service {
    @Override
    public InetSocketAddress address() {
      return frontEnd.address();
    }

    @Override
    public boolean isReady() {
      return frontEnd.isReady();
    }

    @Override
    public void shutdown(Duration grace) {
      frontEnd.shutdown(grace);
    }
  }
}
