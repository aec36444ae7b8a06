package io.graphene.cli.client;

import io.graphene.ConnectionPolicy;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.ReportOption;
import io.graphene.cli.command.Size;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Target;
import io.graphene.internal.log.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code graphene bench}. */
@Command(
    name = "bench",
    description = "Times calls to an echo instance, and checks every response.")
public final class BenchCommand extends Action {
  private static final int MAX_IN_FLIGHT = 10_000;

  private enum Connection {
    FIRST(ConnectionPolicy.NEW_SESSION),
    RECONNECT(ConnectionPolicy.RECONNECT),
    OPEN(ConnectionPolicy.KEEP_OPEN);

    private final ConnectionPolicy policy;

    Connection(ConnectionPolicy policy) {
      this.policy = policy;
    }
  }

  @Parameters(paramLabel = "TARGET", description = ClientOptions.TARGET)
  private @Nullable Target target;

  @Mixin private ClientOptions options = new ClientOptions();
  @Mixin private ReportOption report = new ReportOption();

  @Option(
      names = "--connection",
      paramLabel = "KIND",
      description =
          "What each call pays for: first (a new connection and a full handshake), reconnect (a new"
              + " connection and a RECON) or open (nothing). Default: open.")
  private Connection connection = Connection.OPEN;

  @Option(names = "--size", paramLabel = "SIZE", description = "Each body's size. Default: 100.")
  private Size size = new Size(100);

  @Option(names = "--in-flight", paramLabel = "N", description = "Calls at once. Default: 1.")
  private int inFlight = 1;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      description = "How long to call before timing starts. Default: 5s.")
  private Duration warmup = Duration.ofSeconds(5);

  @Option(names = "--duration", paramLabel = "TIME", description = "How long to time. Default: 5s.")
  private Duration duration = Duration.ofSeconds(5);

  @Option(names = "--method", paramLabel = "METHOD", description = "The method. Default: echo.")
  private String method = "echo";

  @Override
  protected void run() throws InterruptedException {
    checkFlags();
    Load load = new Load(method, size.bytes());
    GrapheneClient.Builder builder =
        options
            .builder(required(target, "TARGET"))
            .connectionPolicy(connection.policy)
            .eventListener(load);
    List<GrapheneClient> clients = new ArrayList<>();
    try {
      // Calls of one client share its connection, so each that must connect needs its own.
      boolean shared = connection == Connection.OPEN;
      while (clients.size() < (shared ? 1 : inFlight)) {
        clients.add(builder.build());
      }
      List<GrapheneClient> lanes = shared ? Collections.nCopies(inFlight, clients.get(0)) : clients;
      Load.Figures figures = load.run(lanes, warmup, duration);
      report.print(figures, () -> text(figures));
      Throwable first = load.firstError();
      if (first != null) {
        throw new Failure(
            figures.errors() + " calls failed, the first so: " + Errors.describe(first));
      }
    } finally {
      clients.forEach(GrapheneClient::close);
    }
  }

  private void checkFlags() {
    if (inFlight < 1 || inFlight > MAX_IN_FLIGHT) {
      throw badUsage("--in-flight must be from 1 to " + MAX_IN_FLIGHT);
    }
    if (duration.isZero()) {
      throw badUsage("--duration must be more than 0");
    }
    if (size.bytes() > options.maxBody()) {
      throw badUsage(
          "--size is past the limit of %s; raise --max-body at both ends"
              .formatted(Text.size(options.maxBody())));
    }
    if ((long) inFlight * size.bytes() > Runtime.getRuntime().maxMemory() / 4) {
      throw badUsage("the bodies would fill the heap; lower --in-flight or --size, or raise -Xmx");
    }
  }

  private static String text(Load.Figures figures) {
    return String.format(
        Locale.ROOT,
        """
        calls          %,d (%,.0f a second)
        errors         %,d
        mean           %,.1f us
        median         %,.1f us
        p99            %,.1f us
        handshakes     %,d
        reconnections  %,d
        """,
        figures.calls(),
        figures.callsPerSecond(),
        figures.errors(),
        figures.meanMicros(),
        figures.p50Micros(),
        figures.p99Micros(),
        figures.handshakes(),
        figures.reconnections());
  }
}
