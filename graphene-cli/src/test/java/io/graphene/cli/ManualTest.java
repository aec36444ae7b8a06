package io.graphene.cli;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.command.Terminal;
import io.graphene.cli.harness.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class ManualTest {
  private static final Path REFERENCE = Path.of("../docs/commands.md");

  private final List<CommandSpec> commands =
      withSubcommands(Graphene.parser(Terminal.system(), List.of())).toList();

  @Test
  void theReferenceHasEveryCommand() throws IOException {
    assertThat(Files.readString(REFERENCE))
        .contains(
            commands.stream()
                .filter(command -> command.subcommands().isEmpty())
                .map(command -> "`" + command.qualifiedName())
                .toList());
  }

  @Test
  void theReferenceHasEveryFlagAndNoOther() throws IOException {
    Set<String> documented =
        Pattern.compile("--[a-z][a-z-]*")
            .matcher(Files.readString(REFERENCE))
            .results()
            .map(MatchResult::group)
            .collect(toSet());

    assertThat(documented).hasSameElementsAs(flags());
  }

  @Test
  void completionKnowsEveryFlag() {
    assertThat(Cli.graphene("completion").run().ok().out()).contains(flags());
  }

  @Test
  void everyCommandHasHelp() {
    for (CommandSpec command : commands) {
      Object[] words = Stream.of(command.qualifiedName().split(" ")).skip(1).toArray();

      assertThat(Cli.graphene(words).with("--help").run().ok().out())
          .startsWith("Usage: " + command.qualifiedName());
    }
  }

  private Set<String> flags() {
    return commands.stream()
        .flatMap(command -> command.options().stream())
        .map(OptionSpec::longestName)
        .collect(toSet());
  }

  private static Stream<CommandSpec> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec()),
        command.getSubcommands().values().stream().flatMap(ManualTest::withSubcommands));
  }
}
