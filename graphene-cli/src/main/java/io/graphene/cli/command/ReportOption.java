package io.graphene.cli.command;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.json.Json;
import java.io.PrintStream;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flag {@code --json}, to mix into a command that prints a report. */
public final class ReportOption {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(names = "--json", description = "Prints the report as JSON, on one line.")
  private boolean json;

  /** Returns a constant as reports spell it, such as {@code not-revoked}. */
  public static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Prints a value (a record, list or map) as JSON, or else the text, on standard output. */
  public void print(Object value, Supplier<String> text) {
    PrintStream out = Terminal.of(requireNonNull(command)).out();
    if (json) {
      out.writeBytes(Json.write(value));
      out.println();
    } else {
      text.get().lines().forEach(out::println);
    }
  }
}
