package io.graphene.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.cli.command.Errors;
import io.graphene.cli.command.IdentityOption;
import io.graphene.cli.command.Parsers;
import io.graphene.cli.command.Terminal;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root command. */
@Command(
    name = "graphene",
    description = "A mutually authenticated, encrypted channel for services, with signed calls.",
    footer = "%nStart with 'graphene demo'. 'graphene COMMAND --help' describes a command.",
    versionProvider = Graphene.Version.class)
public final class Graphene implements Terminal.Owner {
  private final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = Integer.MAX_VALUE,
      description = "Prints this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Prints the version.")
  boolean version;

  private Graphene(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Runs one command, and returns its exit code: 0 done, 1 failed, 2 bad usage. */
  public static int run(Terminal terminal, String... args) {
    List<String> words = new ArrayList<>(List.of(args));
    if (words.indexOf("help") == 0) {
      words.remove(0);
      words.add("--help");
    }
    int code = parser(terminal, words).execute(words.toArray(String[]::new));
    // A PrintStream hides a full disk or a closed pipe until it is asked.
    if (terminal.out().checkError() && code == 0) {
      terminal.err().println("graphene: cannot write to standard output; is it full or closed?");
      return 1;
    }
    return code;
  }

  /** Returns a parser that knows the commands that these arguments need. */
  static CommandLine parser(Terminal terminal, List<String> args) {
    CommandLine parser = new CommandLine(new Graphene(terminal));
    Commands.neededFor(args).forEach(parser::addSubcommand);
    return Parsers.configure(parser)
        .setDefaultValueProvider(IdentityOption.defaults(terminal))
        .setOut(new PrintWriter(terminal.out(), true, UTF_8))
        .setErr(new PrintWriter(terminal.err(), true, UTF_8))
        .setParameterExceptionHandler((failure, typed) -> Errors.badUsage(failure))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> Errors.failed(failure, command));
  }

  @Override
  public Terminal terminal() {
    return terminal;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Graphene.class.getPackage().getImplementationVersion();
      return new String[] {"graphene " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
