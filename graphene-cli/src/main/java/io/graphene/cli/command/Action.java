package io.graphene.cli.command;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * A command that does something. Returning exits with 0. What it throws becomes one line on
 * standard error: see {@link Errors}.
 */
public abstract class Action implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  /** Does the work. */
  protected abstract void run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    run();
    return 0;
  }

  protected final CommandSpec spec() {
    return requireNonNull(spec);
  }

  protected final Terminal terminal() {
    return Terminal.of(spec());
  }

  /** Tells the user something, on standard error. */
  protected final void say(String message) {
    terminal().err().println(message);
  }

  /** Returns an error to throw, which exits with 2. */
  protected final ParameterException badUsage(String message) {
    return new ParameterException(spec().commandLine(), message);
  }

  /** Returns the value of a flag that must be given. */
  protected final <T> T required(@Nullable T value, String flag) {
    if (value == null) {
      throw badUsage(flag + " is missing");
    }
    return value;
  }
}
