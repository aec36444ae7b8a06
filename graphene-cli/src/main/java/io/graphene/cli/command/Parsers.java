package io.graphene.cli.command;

import io.graphene.Suite;
import io.graphene.client.internal.Target;
import io.graphene.internal.netty.Address;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The settings that every parser of arguments has. */
public final class Parsers {
  private Parsers() {}

  /** Sets up a parser and the subcommands that it has so far. */
  public static CommandLine configure(CommandLine parser) {
    return parser
        .setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(28)
        .registerConverter(Address.class, plainly(Address::parse))
        .registerConverter(Duration.class, plainly(Units::duration))
        .registerConverter(Target.class, plainly(Target::parse))
        .registerConverter(Size.class, plainly(Units::size))
        .registerConverter(Suite.class, plainly(Suite::parse));
  }

  // Picocli would wrap any other exception in the names of classes.
  private static <T> ITypeConverter<T> plainly(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(Errors.describe(e));
      }
    };
  }
}
