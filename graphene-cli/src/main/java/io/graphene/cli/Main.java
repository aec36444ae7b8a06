package io.graphene.cli;

import io.graphene.cli.command.Terminal;
import java.util.List;

/** The entry point of {@code graphene.jar}. */
public final class Main {
  private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

  private Main() {}

  /** Runs one command, and exits with its code. */
  public static void main(String... args) {
    Terminal terminal = Terminal.system();
    // The logger reads its level once, so this has to come before anything logs.
    String usual = Commands.isService(List.of(args)) ? "info" : "warn";
    System.setProperty(
        LOG_LEVEL, System.getProperty(LOG_LEVEL, terminal.variable("GRAPHENE_LOG").orElse(usual)));
    System.exit(Graphene.run(terminal, args));
  }
}
