package io.graphene.cli.keys;

import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.files.Disk;
import io.graphene.internal.keyfile.KeyFile;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for bringing an existing private key, to mix into a command. */
final class KeyOption {
  @Option(
      names = "--key",
      paramLabel = "PEM",
      description = "Uses this private key, from OpenSSL or ssh-keygen, in place of a new one.")
  private @Nullable Path key;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "A file whose first line is the password of an encrypted --key.")
  private @Nullable Path passwordFile;

  /** Returns the keys, or none if none was brought. */
  List<SigningKey> read() {
    if (key == null) {
      if (passwordFile != null) {
        throw new IllegalArgumentException("--password-file is for a key given with --key");
      }
      return List.of();
    }
    return KeyFile.read(
        key,
        passwordFile == null
            ? null
            : Disk.text(passwordFile).lines().findFirst().orElse("").toCharArray());
  }
}
