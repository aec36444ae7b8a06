package io.graphene.cli.server;

import static java.util.Objects.requireNonNull;

import io.graphene.cli.service.Metrics;
import io.graphene.cli.service.Service;
import io.graphene.cli.service.ServiceCommand;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.TunnelTarget;
import io.graphene.instance.internal.InstanceRuntime;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code graphene instance}. */
@Command(
    name = "instance",
    description = "Runs an instance, which echoes or stands in front of a plain service.")
public final class InstanceCommand extends ServiceCommand<InstanceCommand> {
  @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Where to listen. Required.")
  private @Nullable Address listen;

  @Option(
      names = "--allow",
      paramLabel = "NAME",
      arity = "1..*",
      split = ",",
      hideParamSyntax = true,
      description = "Who may call: a name, 'prod/*' or '*'. Required, and repeatable.")
  private List<String> allowed = new ArrayList<>();

  @Option(names = "--echo", description = "Answers each call and stream with its own bytes.")
  private boolean echo;

  @Option(
      names = "--receipts",
      paramLabel = "DIR",
      description = "With --echo: stores each signed request's receipt here before answering it.")
  private @Nullable Path receipts;

  @Option(
      names = "--target",
      paramLabel = "HOST:PORT",
      description = "Joins each stream to a new TCP connection to this service.")
  private @Nullable Address target;

  @Option(
      names = "--proxy-protocol",
      description = "With --target: tells the target who calls, in a PROXY protocol v2 header.")
  private boolean proxyProtocol;

  @Option(
      names = "--allow-remote-target",
      description = "Permits a target that is not on loopback, reached in plaintext.")
  private boolean remoteTarget;

  @Option(
      names = "--udp-target",
      paramLabel = "HOST:PORT",
      description = "Passes the datagrams of a tunnel on to this UDP service.")
  private @Nullable Address udpTarget;

  @Mixin private InstanceOptions options = new InstanceOptions();

  @Override
  protected Service<InstanceCommand> start(Metrics metrics) {
    Address address = required(listen, "--listen");
    AtomicReference<Predicate<String>> admits = new AtomicReference<>(allowList());
    checkMode();
    GrapheneServer.Builder builder =
        options.builder(address).allow(name -> requireNonNull(admits.get()).test(name));
    if (echo) {
      Echo.serve(builder, receipts);
    }
    if (target != null) {
      builder.tunnel(proxyProtocol ? tunnelTo(target).proxyProtocol() : tunnelTo(target));
    }
    if (udpTarget != null) {
      builder.tunnelDatagrams(tunnelTo(udpTarget));
    }
    GrapheneServer server = builder.eventListener(metrics.events()).start();
    metrics.gauge("sessions", "Sessions held", server::sessions);
    metrics.revocationAge(((InstanceRuntime) server).directory());
    return new Service<>(
        server.address(),
        server::isReady,
        server::shutdown,
        Set.of("allow"),
        next -> admits.set(next.allowList()));
  }

  private Predicate<String> allowList() {
    if (allowed.isEmpty()) {
      throw badUsage("--allow is missing; name who may call, or give '*' for anyone trusted");
    }
    List<Predicate<String>> patterns = allowed.stream().map(Names::pattern).toList();
    return name -> patterns.stream().anyMatch(pattern -> pattern.test(name));
  }

  private void checkMode() {
    if (echo == (target != null || udpTarget != null)) {
      throw badUsage("give either --echo or a target: --target, --udp-target or both");
    }
    if ((target == null && proxyProtocol) || (echo && remoteTarget)) {
      throw badUsage("--proxy-protocol and --allow-remote-target need --target");
    }
    if (!echo && receipts != null) {
      throw badUsage("a tunnel's bytes are not signed, so --receipts needs --echo");
    }
  }

  private TunnelTarget tunnelTo(Address address) {
    TunnelTarget tunnel = TunnelTarget.of(address.toString());
    return remoteTarget ? tunnel.allowRemote() : tunnel;
  }
}
