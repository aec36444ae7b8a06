package io.graphene.cli.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.command.Parsers;
import io.graphene.cli.keys.CksRunCommand;
import io.graphene.cli.server.CfeCommand;
import io.graphene.cli.server.InstanceCommand;
import io.graphene.cli.server.TunnelCommand;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class ExampleFilesTest {
  @Test
  void eachExampleConfigurationIsReadByItsCommand() {
    Map.of(
            "cks.toml", new CksRunCommand(),
            "cfe.toml", new CfeCommand(),
            "instance.toml", new InstanceCommand(),
            "tunnel.toml", new TunnelCommand())
        .forEach((file, command) -> {
          CommandLine typed = Parsers.configure(new CommandLine(command));
          typed.getCommandSpec().parent(CommandSpec.create());
          typed.parseArgs();

          Object read = new ConfigFile<>(Path.of("../deploy", file), typed.getCommandSpec()).load();

          assertThat(read).extracting("listen", "status").doesNotContainNull();
        });
  }
}
