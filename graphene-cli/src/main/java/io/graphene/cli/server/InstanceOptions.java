package io.graphene.cli.server;

import io.graphene.Suite;
import io.graphene.cli.client.ClientOptions;
import io.graphene.cli.command.MemberOptions;
import io.graphene.cli.command.Size;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.netty.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** An instance's flags, whatever it serves, and the one place where they are applied. */
final class InstanceOptions {
  @Mixin private MemberOptions member = new MemberOptions();

  @Option(
      names = "--suite",
      paramLabel = "SUITE",
      arity = "1..*",
      split = ",",
      hideParamSyntax = true,
      description = "One to accept: " + ClientOptions.SUITES + ". Repeatable. Default: default.")
  private List<Suite> suites = new ArrayList<>();

  @Option(names = "--unsigned", description = "Permits unsigned calls, which have no receipts.")
  private boolean unsigned;

  @Option(
      names = "--max-body",
      paramLabel = "SIZE",
      description = "The largest request or response. Default: 16MiB.")
  private @Nullable Size maxBody;

  @Option(
      names = "--max-sessions",
      paramLabel = "N",
      description = "The most sessions to keep. Default: 250000.")
  private @Nullable Integer maxSessions;

  @Option(
      names = "--session-lifetime",
      paramLabel = "TIME",
      description = "How long a session's keys last, from 5s to 1h. Default: 1h.")
  private @Nullable Duration sessionLifetime;

  @Option(
      names = "--io-threads",
      paramLabel = "N",
      description = "The count of event loops. Default: half of the cores.")
  private @Nullable Integer ioThreads;

  @Option(names = "--udp", description = "Listens for UDP as well, on the same port.")
  private boolean udp;

  /** Returns a builder with every flag applied. */
  GrapheneServer.Builder builder(Address listen) {
    GrapheneServer.Builder builder =
        GrapheneServer.builder(member.identity()).host(listen.host()).port(listen.port());
    member.pins().ifPresent(builder::pinnedKeys);
    suites.forEach(builder::suite);
    if (udp) {
      builder.udp();
    }
    if (unsigned) {
      builder.permitUnsigned();
    }
    if (maxBody != null) {
      builder.maxBodyBytes(maxBody.bytes());
    }
    if (maxSessions != null) {
      builder.maxSessions(maxSessions);
    }
    if (sessionLifetime != null) {
      builder.sessionLifetime(sessionLifetime);
    }
    if (ioThreads != null) {
      builder.ioThreads(ioThreads);
    }
    return builder;
  }
}
