package io.graphene.cli.keys;

import io.graphene.cks.KeyServer;
import io.graphene.cli.service.Metrics;
import io.graphene.cli.service.Service;
import io.graphene.cli.service.ServiceCommand;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs one replica of the key server. */
@Command(name = "run", description = "Runs the key server.")
public final class CksRunCommand extends ServiceCommand<CksRunCommand> {
  @Option(names = "--dir", paramLabel = "D", description = "The key server's folder.")
  private @Nullable Path dir;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description =
          "Default: the port given to 'cks init', on every interface unless its host was loopback.")
  private @Nullable Address listen;

  @Override
  protected Service<CksRunCommand> start(Metrics metrics) {
    KeyServer server =
        KeyServer.start(
            required(dir, "--dir"),
            KeyServer.Settings.DEFAULT.at(listen).reportingTo(metrics.events()));
    metrics.gauge("sessions", "Sessions held", server::sessions);
    metrics.gauge("feed.followers", "Peers that are waiting for revocations", server::followers);
    return new Service<>(server.address(), server::isReady, server::shutdown);
  }
}
