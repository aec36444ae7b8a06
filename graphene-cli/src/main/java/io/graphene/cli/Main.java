package io.graphene.cli;

import io.graphene.cli.command.Terminal;
import java.security.Security;
import java.util.List;
import java.util.stream.Stream;

/** The entry points of {@code graphene.jar} and of the three service jars. */
public final class Main {
  private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

  private Main() {}

  /** Runs one command, and exits with its code. */
  public static void main(String... args) {
    Terminal terminal = Terminal.system();
    // The logger reads its level once, so this has to come before anything logs.
    String usual = Commands.usualLogLevel(List.of(args));
    System.setProperty(
        LOG_LEVEL, System.getProperty(LOG_LEVEL, terminal.variable("GRAPHENE_LOG").orElse(usual)));
    // The JVM would take 30 seconds to see a host name move, and 10 to see one appear.
    if (System.getProperty("java.security.properties") == null) {
      Security.setProperty("networkaddress.cache.ttl", "5");
      Security.setProperty("networkaddress.cache.negative.ttl", "1");
    }
    System.exit(Graphene.run(terminal, args));
  }

  /**
   * Puts a service's command before the arguments, unless they start with a command of their own. A
   * machine that has only a service's jar can so run {@code enroll} and the rest from it.
   */
  private static void mainOf(String service, String... args) {
    boolean complete = args.length > 0 && Commands.standsAlone(args[0]);
    main(
        complete
            ? args
            : Stream.concat(Stream.of(service), Stream.of(args)).toArray(String[]::new));
  }

  /** The entry point of {@code graphene-cks.jar}. */
  public static final class KeyServer {
    private KeyServer() {}

    public static void main(String... args) {
      mainOf("cks", args);
    }
  }

  /** The entry point of {@code graphene-cfe.jar}. */
  public static final class FrontEnd {
    private FrontEnd() {}

    public static void main(String... args) {
      mainOf("cfe", args);
    }
  }

  /** The entry point of {@code graphene-ci.jar}. */
  public static final class Instance {
    private Instance() {}

    public static void main(String... args) {
      mainOf("instance", args);
    }
  }
}
