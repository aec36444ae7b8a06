package io.graphene.cli.command;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flag {@code --identity}, to mix into a command. */
public final class IdentityOption {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--identity",
      paramLabel = "DIR",
      description = "The identity's folder. Default: $GRAPHENE_IDENTITY, then ~/.config/graphene.")
  private @Nullable Path folder;

  /** Returns the folder, which need not exist. */
  public Path folder() {
    if (folder != null) {
      return folder;
    }
    Terminal terminal = Terminal.of(requireNonNull(command));
    String home = terminal.variable("HOME").orElseGet(() -> System.getProperty("user.home"));
    Path settings =
        terminal.variable("XDG_CONFIG_HOME").map(Path::of).orElse(Path.of(home, ".config"));
    return terminal
        .variable("GRAPHENE_IDENTITY")
        .map(Path::of)
        .orElse(settings.resolve("graphene"));
  }
}
