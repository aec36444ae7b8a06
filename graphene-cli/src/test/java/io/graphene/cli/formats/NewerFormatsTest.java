package io.graphene.cli.formats;

import static io.graphene.cli.harness.Cli.graphene;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.cli.harness.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a later version stored is refused as that, and never as damage. */
class NewerFormatsTest {
  @TempDir Path dir;

  @BeforeEach
  void copySamples() throws IOException {
    Samples.copyTo(dir);
  }

  @ParameterizedTest
  @CsvSource({
    "checkout/identity.json, whoami --identity ./checkout",
    "checkout/trust.json, whoami --identity ./checkout",
    "checkout/revocations.jsonl, whoami --identity ./checkout",
    "pinned-paper/sealing.json, whoami --identity ./pinned-paper",
    "pins.json, receipt verify ./receipt.json --trust ./pins.json",
    "export.json, receipt verify ./receipt.json --trust ./export.json",
    "receipt.json, receipt verify ./receipt.json --trust ./export.json",
    "key-server/cks.json, cks backup --dir ./key-server ./new.backup"
  })
  void aJsonFile(String name, String command) throws IOException {
    Path file = dir.resolve(name);
    Files.writeString(file, newer(Files.readString(file)));

    assertRefusedAsNewer(command);
  }

  @Test
  void aDatabase() throws Exception {
    Samples.update(dir, "UPDATE state SET schema_version = 1000");

    assertRefusedAsNewer("cks backup --dir ./key-server ./new.backup");
  }

  @Test
  void aBackup() throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(dir.resolve("keys.backup")));
        OutputStream out = new GZIPOutputStream(Files.newOutputStream(dir.resolve("new.backup")))) {
      out.write(newer(new String(in.readAllBytes(), UTF_8)).getBytes(UTF_8));
    }

    assertRefusedAsNewer("cks restore --dir ./restored ./new.backup");
  }

  @Test
  void aJoinToken() throws IOException {
    Files.writeString(dir.resolve("new.token"), "graphene1000_AAAA\n");

    assertRefusedAsNewer("enroll --identity ./newcomer --token-file ./new.token");
  }

  private static String newer(String json) {
    return json.replaceAll("\"format\" ?: ?1", "\"added\": true, \"format\": 1000");
  }

  private void assertRefusedAsNewer(String words) {
    Cli command =
        graphene(
            Stream.of(words.split(" "))
                .map(word -> word.startsWith("./") ? dir.resolve(word) : word)
                .toArray());

    assertThat(command.run().failure(1)).contains("newer").doesNotContain("damaged");
  }
}
