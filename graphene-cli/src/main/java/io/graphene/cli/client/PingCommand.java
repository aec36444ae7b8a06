package io.graphene.cli.client;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.ReportOption;
import io.graphene.cli.command.Units;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.Target;
import io.graphene.client.internal.Waiting;
import io.graphene.instance.internal.Routes;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.HostLookup;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.KeyDirectory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code graphene ping}. */
@Command(
    name = "ping",
    description = "Tries each step of a connection, and gives its time or its fix.")
public final class PingCommand extends Action {
  private static final int CONNECT_MILLIS = 3000;

  record Step(String step, boolean ok, long micros, String detail) {}

  record Report(boolean ok, List<Step> steps) {}

  @Parameters(paramLabel = "TARGET", description = ClientOptions.TARGET)
  private @Nullable Target target;

  @Mixin private ClientOptions options = new ClientOptions();
  @Mixin private ReportOption report = new ReportOption();

  private final List<Step> steps = new ArrayList<>();

  @Override
  protected void run() {
    Target service = required(target, "TARGET");
    boolean known =
        step("identity", () -> options.member().identity(), PingCommand::describe) != null
            && step("keys", () -> findKeys(service.name()), found -> found) != null;
    if (known) {
      service.addresses().forEach(address -> reach(service.name(), address));
    }
    List<Step> failed = steps.stream().filter(step -> !step.ok()).toList();
    report.print(new Report(failed.isEmpty(), steps), this::text);
    if (!failed.isEmpty()) {
      throw new Failure(failed.get(0).step() + " failed: " + failed.get(0).detail());
    }
  }

  private String findKeys(String name) {
    var pins = options.member().pins();
    try (KeyDirectory directory =
        Directories.open(options.member().identity(), pins.orElse(null))) {
      Waiting.result(() -> directory.sealingKey(name));
      return name + (pins.isPresent() ? " is pinned" : " is registered");
    }
  }

  private void reach(String name, Address address) {
    HostLookup host = new HostLookup(address, Resolver.SYSTEM);
    InetSocketAddress socket =
        step(
            "resolve",
            () -> Waiting.result(host::next),
            found -> address + " is " + Address.of(found));
    // UDP has no connection to make before the handshake.
    if (socket == null
        || (!options.isUdp()
            && step("connect", () -> connect(socket), at -> "TCP to " + at) == null)) {
      return;
    }
    GrapheneClient.Builder builder = options.builder(new Target(name, List.of(address)));
    if (!timeCall(
        "handshake", builder, ConnectionPolicy.NEW_SESSION, "a new session and one call")) {
      return;
    }
    if (timeCall("reconnect", builder, ConnectionPolicy.RECONNECT, "a RECON and one call")) {
      timeCall("call", builder, ConnectionPolicy.KEEP_OPEN, "one call on an open connection");
    }
  }

  /** Times a client's second call. The first makes its session, and loads the classes. */
  private boolean timeCall(
      String name, GrapheneClient.Builder builder, ConnectionPolicy policy, String detail) {
    Request ping = Request.of(Routes.PING, "");
    long start = System.nanoTime();
    try (GrapheneClient client = builder.connectionPolicy(policy).build()) {
      client.send(ping);
      return step(name, () -> client.send(ping), answered -> detail) != null;
    } catch (GrapheneException e) {
      note(name, start, false, Errors.describe(e));
      return false;
    }
  }

  private static Address connect(InetSocketAddress address) {
    try (Socket socket = new Socket()) {
      socket.connect(address, CONNECT_MILLIS);
      return Address.of(address);
    } catch (IOException e) {
      throw new GrapheneException(
          Reason.UNREACHABLE,
          "cannot connect to " + Address.of(address) + ": " + Transport.describe(e));
    }
  }

  /** Runs and records a step, and returns its result or, if it failed, null. */
  private <T> @Nullable T step(String name, Supplier<T> work, Function<T, String> detail) {
    long start = System.nanoTime();
    try {
      T result = work.get();
      note(name, start, true, detail.apply(result));
      return result;
    } catch (GrapheneException e) {
      note(name, start, false, Errors.describe(e));
      return null;
    }
  }

  private void note(String name, long start, boolean ok, String detail) {
    steps.add(new Step(name, ok, (System.nanoTime() - start) / 1000, detail));
  }

  private static String describe(Identity identity) {
    return identity.name() + ", key " + identity.keyId();
  }

  private String text() {
    return steps.stream()
        .map(step ->
            "%-10s %10s  %s"
                .formatted(
                    step.step(),
                    step.ok() ? Units.millis(step.micros() * 1000) : "FAILED",
                    step.detail()))
        .collect(Collectors.joining("\n"));
  }
}
