package io.graphene.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.keyfile.KeyFile;
import io.graphene.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Files of private keys. The input is a whole file, or what goes inside one kind of PEM block. */
class KeyFileFuzzTest extends FuzzTarget {
  private static final List<String> KINDS = List.of("", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED ");
  private static final int WHOLE_FILE = KINDS.size();

  private Path file;

  KeyFileFuzzTest() {
    super(100, 256, Reason.BAD_CONFIGURATION);
  }

  @BeforeAll
  void pickFile(@TempDir Path folder) {
    file = folder.resolve("key.pem");
  }

  @Override
  protected List<byte[]> examples() throws IOException {
    List<byte[]> examples = new ArrayList<>();
    for (Signing signing : List.of(Signing.ED25519, Signing.ECDSA_P256, Signing.RSA_2048)) {
      byte[] pkcs8 = SigningKey.generate(signing).export().expose();
      // For RSA and EC this is the traditional form, not OpenSSH's own.
      byte[] other = OpenSSHPrivateKeyUtil.encodePrivateKey(PrivateKeyFactory.createKey(pkcs8));
      examples.add(tagged(0, pkcs8));
      examples.add(tagged(kindOf(other, signing), other));
      examples.add(tagged(WHOLE_FILE, pem("", pkcs8)));
    }
    examples.add(tagged(0, SigningKey.generate(Signing.ML_DSA_65).export().expose()));
    return examples;
  }

  @Override
  protected void take(byte[] input) throws IOException {
    int kind = choice(input, WHOLE_FILE + 1);
    Files.write(file, kind == WHOLE_FILE ? rest(input) : pem(KINDS.get(kind), rest(input)));

    for (SigningKey key : KeyFile.read(file, null)) {
      assertThat(key.verifyingKey().verifies(input, key.sign(input)))
          .as("a key that loads can sign")
          .isTrue();
    }
  }

  private static int kindOf(byte[] key, Signing signing) {
    return KINDS.indexOf(key[0] == 'o' ? "OPENSSH " : signing == Signing.RSA_2048 ? "RSA " : "EC ");
  }

  private static byte[] pem(String kind, byte[] content) {
    return "-----BEGIN %1$sPRIVATE KEY-----\n%2$s\n-----END %1$sPRIVATE KEY-----\n"
        .formatted(kind, Base64.getMimeEncoder().encodeToString(content))
        .getBytes(UTF_8);
  }
}
