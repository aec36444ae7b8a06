package io.graphene.cli.command;

import static java.util.Objects.requireNonNull;

import io.graphene.Identity;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The flag {@code --identity}, to mix into a command. */
public final class IdentityOption {
  private static final String FLAG = "--identity";

  @Option(
      names = FLAG,
      paramLabel = "DIR",
      description = "The identity's folder. Default: $GRAPHENE_IDENTITY, then ~/.config/graphene.")
  private @Nullable Path folder;

  /** Returns what gives the flag its default, which a parser needs. */
  public static IDefaultValueProvider defaults(Terminal terminal) {
    String home = terminal.variable("HOME").orElseGet(() -> System.getProperty("user.home"));
    String settings = terminal.variable("XDG_CONFIG_HOME").orElse(home + "/.config");
    String usual = terminal.variable("GRAPHENE_IDENTITY").orElse(settings + "/graphene");
    return flag ->
        flag instanceof OptionSpec option && option.longestName().equals(FLAG) ? usual : null;
  }

  /** Reads the identity from its folder. */
  public Identity load() {
    return Identity.load(folder());
  }

  /** Returns the folder, which need not exist. */
  public Path folder() {
    return requireNonNull(folder);
  }
}
