package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import io.graphene.internal.keyfile.KeyFile;
import io.graphene.internal.netty.Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The files of one identity, which several processes may share. Each change ends by replacing
 * {@code identity.json}, which names the key file, so a reader sees the old identity or the new.
 */
public record IdentityFolder(Path path) {
  private static final String LOCK = ".lock";

  /**
   * The content of {@code identity.json}.
   *
   * @param keyServers none for a pinned identity
   * @param token the hash of the token that enrolled it, or no characters
   */
  public record Manifest(int format, byte[] record, List<String> keyServers, String token) {}

  private record SealingFile(int format, List<SealingSecret> keys) {}

  /** Returns whether the folder holds a whole identity. */
  public boolean exists() {
    return Files.exists(manifestFile());
  }

  /** See {@link Identity#load}. */
  public Identity load() {
    if (!exists()) {
      throw Disk.problem(
          "there is no identity in "
              + path
              + "; check the path, or make one with `graphene enroll` or `graphene identity"
              + " create`");
    }
    Credentials credentials = credentials();
    List<Address> keyServers =
        Disk.json(
            manifestFile(),
            Manifest.class,
            manifest -> manifest.keyServers.stream().map(Address::parse).toList());
    if (keyServers.isEmpty()) {
      return new PinnedIdentity(credentials, sealingSecrets().get(0).key());
    }
    Roots roots = roots();
    roots.check(credentials.record());
    return new EnrolledIdentity(
        this, credentials, roots, keyServers, EnrolledIdentity.DEFAULT_STALENESS_LIMIT);
  }

  /** Reads {@code identity.json}. */
  public Manifest manifest() {
    return Disk.json(manifestFile(), Manifest.class, Function.identity());
  }

  /** Reads the record that is in use now. */
  public KeyRecord record() {
    return Disk.json(manifestFile(), Manifest.class, file -> KeyRecord.decode(file.record));
  }

  /** Reads the record and the private keys that are in use now. */
  public Credentials credentials() {
    KeyRecord record = record();
    try {
      List<SigningKey> keys = KeyFile.read(keyFile(record.id()), null);
      if (!Signatures.publicHalves(keys).equals(record.keys())) {
        throw Disk.problem(keyFile(record.id()) + " holds another key; restore the file");
      }
      return new Credentials(record, keys);
    } catch (GrapheneException e) {
      if (record().id().equals(record.id())) {
        throw e;
      }
      // A rotation came between the two reads.
      return credentials();
    }
  }

  /** Reads the key server's roots. */
  public Roots roots() {
    return TrustFile.loadServer(trustFile()).roots();
  }

  /** Reads the private sealing keys, newest first. */
  public List<SealingSecret> sealingSecrets() {
    return Disk.json(
        sealingFile(),
        SealingFile.class,
        file -> {
          if (file.keys.isEmpty()) {
            throw Disk.problem("it holds no key");
          }
          file.keys.forEach(secret -> secret.key().close());
          return file.keys;
        });
  }

  /** Reads what the feed has said, if it has ever been heard. */
  public Optional<Revocations> revocations() {
    return revocationFile().read();
  }

  /** Returns where the feed's list is kept. */
  public RevocationFile revocationFile() {
    return new RevocationFile(path.resolve("revocations.jsonl"));
  }

  /** Returns where a key waits until the key server has answered for it. */
  public Path pendingKeyFile() {
    return path.resolve("pending.pem");
  }

  /** Refuses a new file that the identity's owner could not read, as one made under sudo is. */
  public void checkSameOwner(Path file) {
    if (!exists()) {
      return;
    }
    UserPrincipal owner = Disk.owner(manifestFile());
    if (!owner.equals(Disk.owner(file))) {
      throw Disk.problem(
          "%s belongs to %s, who could not read a key made by another user; run this as %2$s"
              .formatted(path, owner.getName()));
    }
  }

  /** Runs a change that no other process's may overlap. Such changes must not nest. */
  public void change(Runnable action) {
    Disk.locked(path.resolve(LOCK), action);
  }

  /** Removes a folder that was made for an enrolment which came to nothing. */
  public void deleteIfEmpty() {
    if (Arrays.equals(path.toFile().list(), new String[] {LOCK})) {
      Disk.delete(path.resolve(LOCK));
      Disk.delete(path);
    }
  }

  /** Stores roots, unless newer ones are already there. */
  public void saveRoots(Roots roots) {
    change(() -> TrustFile.of(exists() ? roots().merge(roots) : roots).write(trustFile()));
  }

  /** Adds to the private sealing keys, and drops the oldest. */
  public void saveSealingSecrets(List<SealingSecret> secrets) {
    change(() -> {
      List<SealingSecret> known;
      try {
        known = exists() ? sealingSecrets() : List.of();
      } catch (GrapheneException e) {
        known = List.of();
      }
      writeSealingSecrets(SealingSecret.merge(secrets, known));
    });
  }

  /** Puts credentials into use, and deletes the keys that they replace. */
  public void saveCredentials(Credentials credentials, List<String> keyServers, String token) {
    change(() -> writeCredentials(credentials, keyServers, token));
  }

  Anchor anchor() {
    return manifest().keyServers.isEmpty()
        ? Pins.of(List.of(load()))
        : new ServerAnchor(roots(), revocations().orElse(null));
  }

  void savePinned(PinnedIdentity identity) {
    change(() -> {
      if (exists()) {
        throw occupied();
      }
      try (Secret secret = identity.sealingSecret().export()) {
        writeSealingSecrets(List.of(new SealingSecret(PinnedIdentity.EPOCH, secret.expose())));
      }
      writeCredentials(identity.credentials(), List.of(), "");
    });
  }

  /** Returns the failure for a change that would overwrite the identity. */
  public GrapheneException occupied() {
    return Disk.problem(
        path
            + " already holds another identity, which is never overwritten; choose another folder");
  }

  private void writeCredentials(Credentials credentials, List<String> keyServers, String token) {
    KeyId id = credentials.record().id();
    KeyId replaced = exists() ? record().id() : id;
    if (!Files.exists(keyFile(id))) {
      KeyFile.create(keyFile(id), credentials.keys());
    }
    Disk.replace(
        manifestFile(),
        Json.pretty(new Manifest(1, credentials.record().encode(), keyServers, token)));
    if (!replaced.equals(id)) {
      // Whoever found an old key later could forge receipts with it. A crash may have left others.
      Disk.list(path, "{key-" + "?".repeat(32) + ".pem," + Disk.DRAFT + "*}").stream()
          .filter(file -> !file.equals(keyFile(id)))
          .forEach(Disk::delete);
    }
  }

  private void writeSealingSecrets(List<SealingSecret> secrets) {
    Disk.replace(sealingFile(), Json.pretty(new SealingFile(1, secrets)));
  }

  private Path manifestFile() {
    return path.resolve("identity.json");
  }

  private Path trustFile() {
    return path.resolve("trust.json");
  }

  private Path sealingFile() {
    return path.resolve("sealing.json");
  }

  private Path keyFile(KeyId id) {
    return path.resolve("key-" + id + ".pem");
  }
}
