package io.graphene.internal.keyfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.files.Disk;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.PrivateKeyInfoFactory;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.operator.InputDecryptorProvider;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;
import org.jspecify.annotations.Nullable;

/** Private keys in PEM, as OpenSSL and ssh-keygen write them. A file may hold several. */
public final class KeyFile {
  private static final String PKCS8 = "PRIVATE KEY";

  private final Path file;
  private final char @Nullable [] password;

  private KeyFile(Path file, char @Nullable [] password) {
    this.file = file;
    this.password = password;
  }

  /**
   * Reads every private key in a file, and passes over certificates and parameters.
   *
   * @throws GrapheneException with {@link Reason#BAD_CONFIGURATION}, naming the cause
   */
  public static List<SigningKey> read(Path file, char @Nullable [] password) {
    return new KeyFile(file, password).keys();
  }

  /** Stores keys in a new file, as unencrypted PKCS#8. */
  public static void create(Path file, List<SigningKey> keys) {
    Disk.create(
        file,
        out -> {
          for (SigningKey key : keys) {
            try (Secret pkcs8 = key.export()) {
              out.write(pem(new PemObject(PKCS8, pkcs8.expose())).getBytes(UTF_8));
            }
          }
        });
  }

  private List<SigningKey> keys() {
    List<SigningKey> keys = new ArrayList<>();
    for (PemObject block : blocks()) {
      if (block.getType().endsWith(PKCS8)) {
        keys.add(decode(block));
      }
    }
    if (keys.isEmpty()) {
      throw problem(
          "it holds no private key; give a UTF-8 file with a block such as"
              + " '-----BEGIN PRIVATE KEY-----', not a public key or certificate");
    }
    if (keys.size() > Signatures.MAX_KEYS) {
      throw problem("it holds more than " + Signatures.MAX_KEYS + " keys; keep those you need");
    }
    return List.copyOf(keys);
  }

  private List<PemObject> blocks() {
    // A key pasted from YAML or a web page comes indented.
    String text = Disk.text(file).lines().map(String::strip).collect(Collectors.joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(text))) {
      for (PemObject next = reader.readPemObject(); next != null; next = reader.readPemObject()) {
        blocks.add(next);
      }
      return blocks;
    } catch (IOException | RuntimeException e) {
      throw damaged();
    }
  }

  private SigningKey decode(PemObject block) {
    try (Secret pkcs8 = new Secret(toPkcs8(block))) {
      return SigningKey.decode(pkcs8);
    } catch (GrapheneException e) {
      throw e.reason() == Reason.MALFORMED ? problem(e.getMessage() + "; use another key") : e;
    } catch (IOException | RuntimeException e) {
      // The parsers' own messages may quote the key.
      throw damaged();
    }
  }

  private byte[] toPkcs8(PemObject block) throws IOException {
    if (block.getType().equals(PKCS8)) {
      return block.getContent();
    }
    if (block.getType().equals("OPENSSH " + PKCS8)) {
      return PrivateKeyInfoFactory.createPrivateKeyInfo(openSsh(block.getContent())).getEncoded();
    }
    try (PEMParser parser = new PEMParser(new StringReader(pem(block)))) {
      Object parsed = parser.readObject();
      PrivateKeyInfo key =
          parsed instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : decrypt(parsed);
      return key.getEncoded();
    }
  }

  private PrivateKeyInfo decrypt(Object encrypted) {
    char[] secret = password();
    try {
      if (encrypted instanceof PEMEncryptedKeyPair pair) {
        return pair.decryptKeyPair(new BcPEMDecryptorProvider(secret)).getPrivateKeyInfo();
      }
      InputDecryptorProvider decryptor =
          new JcePKCSPBEInputDecryptorProviderBuilder()
              .setProvider(new BouncyCastleProvider())
              .build(secret);
      return ((PKCS8EncryptedPrivateKeyInfo) encrypted).decryptPrivateKeyInfo(decryptor);
    } catch (IOException | PKCSException | RuntimeException e) {
      throw wrongPassword();
    }
  }

  private AsymmetricKeyParameter openSsh(byte[] blob) {
    // The cipher's name comes straight after the magic string.
    byte[] unencrypted = "openssh-key-v1\0\0\0\0\4none".getBytes(UTF_8);
    if (Arrays.equals(Arrays.copyOf(blob, unencrypted.length), unencrypted)) {
      return OpenSSHPrivateKeyUtil.parsePrivateKeyBlob(blob);
    }
    byte[] secret = new String(password()).getBytes(UTF_8);
    try {
      return OpenSSHPrivateKeyUtil.parsePrivateKeyBlob(blob, secret);
    } catch (RuntimeException e) {
      throw wrongPassword();
    }
  }

  private char[] password() {
    if (password == null) {
      throw problem("the key is encrypted; give its password with --password-file");
    }
    return password;
  }

  private static String pem(PemObject block) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(block);
    }
    return text.toString();
  }

  private GrapheneException wrongPassword() {
    return problem("the password is wrong; give the one that the key was encrypted with");
  }

  private GrapheneException damaged() {
    return problem("the key is damaged or cut short; copy the whole file again");
  }

  private GrapheneException problem(String why) {
    return Disk.problem("cannot use " + file + ": " + why);
  }
}
