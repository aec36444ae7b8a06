package io.graphene.cli.server;

import io.graphene.GrapheneException;
import io.graphene.cli.client.ClientOptions;
import io.graphene.cli.service.Metrics;
import io.graphene.cli.service.Service;
import io.graphene.cli.service.ServiceCommand;
import io.graphene.client.GrapheneClient;
import io.graphene.client.Tunnel;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.client.internal.Target;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.KeyDirectory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code graphene tunnel}. */
@Command(
    name = "tunnel",
    description = "Carries each connection to a local port to an instance, as a stream.")
public final class TunnelCommand extends ServiceCommand<TunnelCommand> {
  @Parameters(paramLabel = "TARGET", arity = "0..1", description = ClientOptions.TARGET)
  private @Nullable Target target;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where to take plaintext connections. Required.")
  private @Nullable Address listen;

  @Option(
      names = "--allow-remote-listen",
      description = "Permits listening beyond loopback. Whoever connects acts as this identity.")
  private boolean remote;

  @Option(
      names = "--datagrams",
      description = "Takes plaintext UDP in place of TCP, for an instance's --udp-target.")
  private boolean datagrams;

  @Mixin private ClientOptions options = new ClientOptions();

  @Override
  protected Service<TunnelCommand> start(Metrics metrics) {
    Address address = required(listen, "--listen");
    GrapheneClient client =
        options.builder(required(target, "TARGET")).eventListener(metrics.events()).build();
    try {
      Tunnel.Builder builder = Tunnel.builder(client).listen(address.toString());
      if (datagrams) {
        builder.datagrams();
      }
      Tunnel tunnel = (remote ? builder.allowRemote() : builder).start();
      KeyDirectory directory = ((ClientRuntime) client).directory();
      metrics.gauge("tunnel.connections", "Local connections being carried", tunnel::connections);
      metrics.revocationAge(directory);
      return new Service<>(
          tunnel.address(),
          () -> isInGoodStanding(directory),
          grace -> {
            try (client) {
              tunnel.shutdown(grace);
            }
          });
    } catch (RuntimeException e) {
      client.close();
      throw e;
    }
  }

  private static boolean isInGoodStanding(KeyDirectory directory) {
    try {
      directory.checkStanding(directory.self().record().id());
      return true;
    } catch (GrapheneException revokedOrStale) {
      return false;
    }
  }
}
