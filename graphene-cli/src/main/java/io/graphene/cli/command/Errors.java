package io.graphene.cli.command;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.files.Disk;
import io.graphene.internal.log.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one line, with the cause and the fix, and an exit code. */
public final class Errors {
  private Errors() {}

  /** Reports arguments that make no sense. */
  public static int badUsage(ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    String name = command.getCommandSpec().qualifiedName();
    if (!command.getSubcommands().isEmpty() && !(failure instanceof UnmatchedArgumentException)) {
      command.usage(command.getErr());
      return ExitCode.USAGE;
    }
    List<String> guesses =
        failure instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    String fix = guesses.isEmpty() ? "see '" + name + " --help'" : "try " + guesses.get(0);
    command.getErr().println(name + ": " + describe(failure) + " (" + fix + ")");
    return ExitCode.USAGE;
  }

  /** Reports a command that failed. The library's {@link IllegalArgumentException} is bad usage. */
  public static int failed(Exception failure, CommandLine command) {
    LoggerFactory.getLogger(Errors.class).debug("the command failed", failure);
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + describe(failure));
    return failure instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  /** Returns a failure as one printable line. */
  public static String describe(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof GrapheneException typed) {
      return describe(typed);
    }
    if (cause instanceof UncheckedIOException unchecked) {
      return describe(Objects.requireNonNull(unchecked.getCause()));
    }
    if (cause instanceof FileSystemException system && system.getFile() != null) {
      return Text.printable(Disk.failed("use", Path.of(system.getFile()), system).getMessage());
    }
    String message = Text.printable(Objects.toString(cause.getMessage(), cause.toString()));
    boolean expected =
        cause instanceof Failure
            || cause instanceof IOException
            || cause instanceof ParameterException
            || cause instanceof IllegalArgumentException;
    return expected
        ? message
        : "internal error: " + Text.printable(cause.toString()) + "; " + fix(Reason.INTERNAL);
  }

  private static String describe(GrapheneException failure) {
    String message = Text.printable(failure.getMessage());
    // By the library's habit, what follows a semicolon is already the fix.
    String fix = message.contains("; ") ? "" : fix(failure.reason());
    String risk = failure.mayHaveRun() ? ", may have run" : "";
    return message + (fix.isEmpty() ? "" : "; " + fix) + " [" + failure.reason() + risk + "]";
  }

  /** Returns what an operator can do about a reason, or nothing if the cause says it all. */
  private static String fix(Reason reason) {
    return switch (reason) {
      case UNREACHABLE -> "check the address, and that the service is running";
      case NOT_GRAPHENE -> "check the port";
      case WRONG_SERVER -> "check the name before the @, and the address";
      case UNKNOWN_NAME -> "check the name with 'graphene keys list'";
      case UNKNOWN_KEY -> "enrol with the same key server as the peer, or pin the key";
      case REVOKED -> "enrol again, with a new token and a new key";
      case NOT_ALLOWED -> "use another identity, or add this one to the service's --allow";
      case UNSUPPORTED_SUITE -> "give both ends the same --suite";
      case UNSUPPORTED_VERSION -> "run the same release at both ends";
      case SIGNING_REQUIRED -> "drop --unsigned here, or add it to the instance";
      case CLOCK_SKEW -> "set both clocks by NTP";
      case KEY_SERVER_UNAVAILABLE, STALE_TRUST -> "check that the key server runs and is reachable";
      case BAD_TOKEN -> "ask for a new one with 'graphene token'";
      case DRAINING, OVERLOADED, SESSION_EXPIRED, CONNECTION_LOST -> "try again";
      case TOO_LARGE -> "raise --max-body at both ends";
      case UNKNOWN_METHOD -> "check --method";
      case HANDLER_FAILED -> "the instance's log has the cause";
      case DEADLINE_EXCEEDED -> "check the service, or raise --timeout";
      case OUTCOME_UNKNOWN -> "find out whether it ran before you send it again";
      case INTERNAL -> "GRAPHENE_LOG=debug shows where it happened";
      case CLOSED, CANCELLED, MALFORMED, TAMPERED, BAD_SIGNATURE, BAD_CONFIGURATION -> "";
    };
  }
}
