package io.graphene.cli.server;

import io.graphene.cfe.FrontEnd;
import io.graphene.cli.service.Metrics;
import io.graphene.cli.service.Service;
import io.graphene.cli.service.ServiceCommand;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code graphene cfe}. */
@Command(name = "cfe", description = "Runs a front end, which spreads sessions over instances.")
public final class CfeCommand extends ServiceCommand<CfeCommand> {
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
  protected Service<CfeCommand> start(Metrics metrics) {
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
    FrontEndMetrics.publish(frontEnd, metrics);
    return new Service<>(
        frontEnd.address(),
        frontEnd::isReady,
        frontEnd::shutdown,
        Set.of("instance", "instances-file"),
        next -> frontEnd.replaceInstances(next.addresses(), next.file));
  }

  private List<String> addresses() {
    if (instances.isEmpty() && file == null) {
      throw badUsage("there are no instances; give --instance or --instances-file");
    }
    return instances.stream().map(Address::toString).toList();
  }
}
