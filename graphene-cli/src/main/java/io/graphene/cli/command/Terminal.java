package io.graphene.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/**
 * All that a command takes from its process, so that many can run in one JVM.
 *
 * @param out for data
 * @param err for messages
 * @param interactive whether a person watches {@code err}, so that progress may be drawn there
 */
public record Terminal(
    InputStream in,
    PrintStream out,
    PrintStream err,
    boolean interactive,
    Map<String, String> environment,
    Signals signals) {

  /** Returns this process's own. */
  public static Terminal system() {
    // Java cannot ask about standard error alone, so the launcher script says.
    return new Terminal(
        System.in,
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8),
        System.err,
        Boolean.getBoolean("graphene.interactive"),
        System.getenv(),
        new ProcessSignals());
  }

  /** Returns an environment variable, unless it is unset or blank. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  /** The root command, through which the others find the terminal. */
  public interface Owner {
    Terminal terminal();
  }

  /** Returns the terminal of a command that is being run. */
  public static Terminal of(CommandSpec command) {
    return ((Owner) command.root().userObject()).terminal();
  }
}
