package io.graphene.cli;

import io.graphene.cli.client.BenchCommand;
import io.graphene.cli.client.CallCommand;
import io.graphene.cli.client.PingCommand;
import io.graphene.cli.demo.DemoCommand;
import io.graphene.cli.fanout.FanOutCommand;
import io.graphene.cli.keys.CksCommand;
import io.graphene.cli.keys.EnrollCommand;
import io.graphene.cli.keys.IdentityCommand;
import io.graphene.cli.keys.KeysCommand;
import io.graphene.cli.keys.ReceiptCommand;
import io.graphene.cli.keys.TokenCommand;
import io.graphene.cli.keys.WhoamiCommand;
import io.graphene.cli.server.CfeCommand;
import io.graphene.cli.server.InstanceCommand;
import io.graphene.cli.server.TunnelCommand;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Every command, in the order of the help page. A command's class loads only when it is used. */
final class Commands {
  private static final Map<String, Supplier<Object>> BY_NAME = new LinkedHashMap<>();
  private static final Set<String> SERVICES = Set.of("instance", "cfe", "tunnel");

  // Lambdas, since a constructor reference would load its class at once.
  static {
    BY_NAME.put("demo", () -> new DemoCommand());
    BY_NAME.put("instance", () -> new InstanceCommand());
    BY_NAME.put("cfe", () -> new CfeCommand());
    BY_NAME.put("tunnel", () -> new TunnelCommand());
    BY_NAME.put("call", () -> new CallCommand());
    BY_NAME.put("fan-out", () -> new FanOutCommand());
    BY_NAME.put("ping", () -> new PingCommand());
    BY_NAME.put("bench", () -> new BenchCommand());
    BY_NAME.put("cks", () -> new CksCommand());
    BY_NAME.put("token", () -> new TokenCommand());
    BY_NAME.put("enroll", () -> new EnrollCommand());
    BY_NAME.put("whoami", () -> new WhoamiCommand());
    BY_NAME.put("keys", () -> new KeysCommand());
    BY_NAME.put("identity", () -> new IdentityCommand());
    BY_NAME.put("receipt", () -> new ReceiptCommand());
    BY_NAME.put("completion", () -> new CompletionCommand());
  }

  private Commands() {}

  /** Returns the command that the arguments start with or, if there is none, all of them. */
  static List<Object> neededFor(List<String> args) {
    Supplier<Object> named = args.isEmpty() ? null : BY_NAME.get(args.get(0));
    return named != null
        ? List.of(named.get())
        : BY_NAME.values().stream().map(Supplier::get).toList();
  }

  /** Returns whether a first argument belongs to the root command. */
  static boolean standsAlone(String first) {
    return BY_NAME.containsKey(first) || first.equals("--version") || first.equals("-V");
  }

  /** Returns how much the command that the arguments start with logs, unless told otherwise. */
  static String usualLogLevel(List<String> args) {
    String first = args.isEmpty() ? "" : args.get(0);
    if (SERVICES.contains(first) || Collections.indexOfSubList(args, List.of("cks", "run")) == 0) {
      return "info";
    }
    // The demo provokes a refusal, and narrates it better than the log would.
    return first.equals("demo") ? "error" : "warn";
  }
}
