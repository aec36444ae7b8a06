package io.graphene.instance.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compiles and runs the manual's Java. A page's blocks make up one program, in order, which runs in
 * an empty folder. It must end by itself, and print what its {@code // prints:} comments say.
 */
class ExamplesTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```java\\R(.*?)^```");
  private static final Pattern PRINTS = Pattern.compile("// prints: (.*)");
  private static final String IMPORTS =
      Stream.of(
              "io.graphene",
              "io.graphene.client",
              "io.graphene.instance",
              "java.io",
              "java.nio.file",
              "java.time",
              "java.util",
              "java.util.concurrent")
          .map(name -> "import " + name + ".*;\n")
          .collect(joining());

  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/java-api.md",
        "docs/tunnels.md",
        "docs/fan-out.md",
        "docs/suites.md",
        "docs/udp.md"
      })
  void thePagesExamplesDoWhatTheySay(String page, @TempDir Path folder) throws Exception {
    String code =
        BLOCK
            .matcher(Files.readString(ROOT.resolve(page)))
            .results()
            .map(block -> block.group(1))
            .collect(joining());
    assertThat(code).isNotBlank();
    Files.writeString(
        folder.resolve("Page.java"),
        IMPORTS
            + code.lines().filter(line -> line.startsWith("import ")).collect(joining("\n"))
            + "\nclass Page { public static void main(String[] args) throws Exception {\n"
            + code.lines().filter(line -> !line.startsWith("import ")).collect(joining("\n"))
            + "\n}}");

    String output =
        Tools.run(
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "Page.java")
                    .directory(folder.toFile()))
            .ok();

    assertThat(output.lines())
        .containsExactlyElementsOf(
            PRINTS.matcher(code).results().map(line -> line.group(1).strip()).toList());
  }
}
