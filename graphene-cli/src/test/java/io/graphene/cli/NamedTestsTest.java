package io.graphene.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A page that cites a test, as {@code `SomeTest.itsMethod`} or its class alone, cites a real one.
 */
class NamedTestsTest {
  private static final Pattern CITATION = Pattern.compile("`([A-Z]\\w+(?:Test|IT))(?:\\.(\\w+))?`");
  private static final Path ROOT = Path.of("..");

  @ParameterizedTest
  @ValueSource(strings = {"limits.md", "security.md"})
  void everyTestThatAPageNamesExists(String page) throws IOException {
    String text = Files.readString(ROOT.resolve("docs").resolve(page));

    assertThat(text).containsPattern(CITATION);
    assertThat(missingFrom(text)).isEmpty();
  }

  @Test
  void aWrongClassOrMethodIsFound() throws IOException {
    String text = "`NamedTestsTest`, `NoSuchTest`, `NamedTestsTest.aWrongClass`";

    assertThat(missingFrom(text)).containsExactly("`NoSuchTest`", "`NamedTestsTest.aWrongClass`");
  }

  private static List<String> missingFrom(String text) throws IOException {
    List<Path> sources = new ArrayList<>();
    for (Path module : Disk.list(ROOT, "graphene-*")) {
      if (Files.isDirectory(module.resolve("src/test"))) {
        try (Stream<Path> files = Files.walk(module.resolve("src/test"))) {
          files.forEach(sources::add);
        }
      }
    }
    return CITATION
        .matcher(text)
        .results()
        .filter(citation -> sources.stream().noneMatch(source -> declares(source, citation)))
        .map(MatchResult::group)
        .toList();
  }

  private static boolean declares(Path source, MatchResult citation) {
    String method = citation.group(2);
    return source.endsWith(citation.group(1) + ".java")
        && (method == null || Disk.text(source).contains(" void " + method + "("));
  }
}
