package io.graphene.cli;

import io.graphene.cli.command.Action;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints a completion script for bash and zsh.",
    footer = "%nTo use it: source <(graphene completion)")
final class CompletionCommand extends Action {
  @Override
  protected void run() {
    terminal().out().print(AutoComplete.bash("graphene", Graphene.parser(terminal(), List.of())));
  }
}
