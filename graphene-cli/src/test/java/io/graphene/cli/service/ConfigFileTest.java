package io.graphene.cli.service;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.graphene.cli.command.Parsers;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

class ConfigFileTest {
  private static final String CLEAN = "listen = \"a:1\"\nallow = [\"x\", \"y\"]\nio-threads = 2\n";

  @TempDir Path folder;

  static final class Flags {
    @Parameters(paramLabel = "TARGET", arity = "0..1")
    String target;

    @Option(names = "--listen")
    Address listen;

    @Option(names = "--allow", arity = "1..*")
    List<String> allow = new ArrayList<>();

    @Option(names = "--io-threads")
    int threads;

    @Option(names = "--echo")
    boolean echo;

    @Option(names = "--identity")
    Path identity;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "# note\rlisten = 'a:1'\rallow = ['x', 'y']\rio-threads = 2\r",
        "\uFEFF" + CLEAN,
        "listen = \"a:1\"\r\nallow = [\r\n\"x\",\r\n\"y\",\r\n]\r\nio-threads = 2",
        "\n# note\n  Listen='a:1' # here\n\nALLOW = [\" x\", \"y \"]\nio_threads = \"2\"\n\n"
      })
  void aFileAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    Flags flags = load(text);

    assertThat(flags.listen).isEqualTo(new Address("a", 1));
    assertThat(flags.allow).containsExactly("x", "y");
    assertThat(flags.threads).isEqualTo(2);
  }

  @Test
  void aFlagReplacesItsKeyAndLeavesTheOthers() throws IOException {
    Flags flags = load(CLEAN + "echo = true\ntarget = 'p'", "q", "--allow=z", "--echo=false");

    assertThat(flags.allow).containsExactly("z");
    assertThat(flags.echo).isFalse();
    assertThat(flags.target).isEqualTo("q");
    assertThat(flags.threads).isEqualTo(2);
  }

  @Test
  void aPathIsRelativeToTheFile() throws IOException {
    assertThat(load("identity = 'me'").identity).isEqualTo(folder.resolve("me"));
  }

  @Test
  void aValueIsNeverTakenForAFlag() throws IOException {
    Flags flags = load("target = '--echo'\nlisten = 'a:1'");

    assertThat(flags.target).isEqualTo("--echo");
    assertThat(flags.echo).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          lisen = 'a:1'                    | unknown key 'lisen'; the keys are allow, echo,
          [server]                         | unknown key 'server'
          listen = 'a'                     | the key 'listen': 'a' is not an address
          listen = ['a:1', 'b:1']          | the key 'listen' takes one value
          listen = ''                      | the key 'listen' is empty
          echo = 'no'                      | the key 'echo' takes true or false
          allow = [['x']]                  | the key 'allow' takes a list
          io-threads = 1;io_threads = 2    | the key 'io-threads' is there twice
          echo = true;listen: a:1          | not TOML at line 2
          listen\u00a0= 'a:1'              | NO-BREAK SPACE
          listen = \u201ca:1\u201d         | LEFT DOUBLE QUOTATION MARK
          echo = true;echo = false         | not TOML at line 2
          """)
  void aMistakeIsNamed(String lines, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> load(lines.replace(';', '\n')))
        .withMessageContainingAll("service.toml", message);
  }

  @Test
  void anotherEncodingIsNamed() throws IOException {
    ConfigFile<?> file = file(CLEAN);
    Files.writeString(path(), CLEAN, UTF_16);

    assertThatIllegalArgumentException().isThrownBy(file::load).withMessageContaining("not UTF-8");
  }

  @Test
  void aChangeCountsOnceTheFileHasStoppedChanging() throws IOException {
    ConfigFile<?> file = file(CLEAN);
    file.load();
    assertThat(List.of(file.hasChanged(), file.hasChanged())).containsOnly(false);

    Files.writeString(path(), "listen = 'b:1'\n");
    assertThat(file.hasChanged()).isFalse();
    Files.writeString(path(), CLEAN.replace("a:1", "b:1"));
    assertThat(List.of(file.hasChanged(), file.hasChanged())).containsExactly(false, true);

    file.load();
    assertThat(file.hasChanged()).isFalse();
    assertThat(file.keysChangedSinceStart()).containsExactly("listen");
  }

  private Path path() {
    return folder.resolve("service.toml");
  }

  private Flags load(String text, String... typed) throws IOException {
    return (Flags) file(text, typed).load();
  }

  private ConfigFile<?> file(String text, String... typed) throws IOException {
    Files.writeString(path(), text);
    CommandLine parser = Parsers.configure(new CommandLine(new Flags()));
    parser.getCommandSpec().parent(CommandSpec.create());
    parser.parseArgs(typed);
    return new ConfigFile<>(path(), parser.getCommandSpec());
  }
}
