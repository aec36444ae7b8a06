package io.graphene.internal.keyfile;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Suite;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.trust.Credentials;
import io.graphene.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFileTest {
  private static final String PASSWORD = "correct horse";

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "ED25519, openssl genpkey -algorithm ed25519 -out FILE",
    "ED25519, openssl genpkey -algorithm ed25519 -aes-256-cbc -pass pass:SECRET -out FILE",
    "RSA_2048, openssl genrsa -traditional -out FILE 2048",
    "RSA_2048, openssl genrsa -traditional -aes256 -passout pass:SECRET -out FILE 2048",
    "RSA_2048, openssl genrsa -des3 -passout pass:SECRET -out FILE 2048",
    "ECDSA_P256, openssl ecparam -name prime256v1 -genkey -out FILE",
    "ECDSA_P384, openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -text -out FILE",
    "ED25519, ssh-keygen -q -t ed25519 -N EMPTY -f FILE",
    "ED25519, ssh-keygen -q -t ed25519 -a 1 -N SECRET -f FILE",
    "ECDSA_P256, ssh-keygen -q -t ecdsa -N EMPTY -f FILE",
    "ECDSA_P256, ssh-keygen -q -t ecdsa -m PEM -N SECRET -f FILE",
    "RSA_2048, ssh-keygen -q -t rsa -b 2048 -N EMPTY -f FILE"
  })
  void keysLoadAsToolsWriteThemAndEditorsSaveThem(Suite.Signing algorithm, String command)
      throws Exception {
    Path file = make(command);
    SigningKey key = KeyFile.read(file, PASSWORD.toCharArray()).get(0);
    byte[] message = {1, 2, 3};
    assertThat(key.verifyingKey().algorithm()).isEqualTo(algorithm);
    assertThat(key.verifyingKey().verifies(message, key.sign(message))).isTrue();

    String text = Files.readString(file);
    for (String saved :
        List.of(
            "\uFEFF" + text.replace("\n", "\r\n"), text.strip(), "\n" + text.indent(4) + "\n\n")) {
      Path variant = Files.writeString(dir.resolve("variant"), saved);
      assertThat(KeyFile.read(variant, PASSWORD.toCharArray()).get(0).verifyingKey())
          .isEqualTo(key.verifyingKey());
    }
    KeyFile.create(dir.resolve("stored"), List.of(key));
    assertThat(KeyFile.read(dir.resolve("stored"), null).get(0).verifyingKey())
        .isEqualTo(key.verifyingKey());
    if (command.contains("SECRET")) {
      assertThat(failureOf(() -> KeyFile.read(file, "wrong".toCharArray())))
          .hasMessageContaining("password is wrong");
      assertThat(failureOf(() -> KeyFile.read(file, null))).hasMessageContaining("--password-file");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "openssl genrsa -out FILE 1024",
        "openssl ecparam -name secp256k1 -genkey -out FILE"
      })
  void aWeakOrUnsupportedKeyIsRefused(String command) throws Exception {
    Path file = make(command);
    assertThat(failureOf(() -> KeyFile.read(file, null))).hasMessageContaining("must be Ed25519");
  }

  @Test
  void aKeyIsNeverOverwrittenAndHalfOfOneIsRefused() throws IOException {
    Path file = dir.resolve("key");
    KeyFile.create(file, Credentials.generateKeys(Suite.DEFAULT));
    String text = Files.readString(file);

    assertThat(failureOf(() -> KeyFile.create(file, Credentials.generateKeys(Suite.DEFAULT))))
        .hasMessageContaining("never overwritten");
    assertThat(file).hasContent(text);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    Files.writeString(file, text.substring(0, 60));
    assertThat(failureOf(() -> KeyFile.read(file, null))).hasMessageContaining("cut short");
  }

  private Path make(String command) throws Exception {
    Path file = dir.resolve("key");
    String[] words = command.split(" ", -1);
    words[0] = Tools.find(words[0]).toString();
    Tools.run(
            Arrays.stream(words)
                .map(word ->
                    word.replace("SECRET", PASSWORD)
                        .replace("EMPTY", "")
                        .replace("FILE", file.toString()))
                .toArray())
        .ok();
    return file;
  }
}
