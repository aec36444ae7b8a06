package io.graphene.client.internal.directory;

import io.graphene.GrapheneException;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.files.Disk;
import io.graphene.internal.keyfile.KeyFile;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.EnrolledIdentity;
import io.graphene.internal.trust.IdentityFolder;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Roots;
import io.graphene.internal.wire.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets root keys registered: a newcomer's with a token, and a member's next with its present ones.
 * A key is on the disk before the server hears of it, so a run that is cut short can be run again.
 */
public final class Enrolment {
  private Enrolment() {}

  /** Enrols new keys, of the key server's own suite. It is safe to run twice. */
  public static Identity enrol(Path folder, String token) {
    return enrol(folder, JoinToken.parse(token), null, List.of());
  }

  /**
   * Enrols, and writes the identity into a folder. It is safe to run twice.
   *
   * @param suite decides which keys are made; if null, the key server's own does
   * @param brought keys to enrol in place of new ones, if any
   */
  public static Identity enrol(
      Path path, JoinToken token, @Nullable Suite suite, List<SigningKey> brought) {
    IdentityFolder folder = new IdentityFolder(path);
    EnrolledIdentity existing = folder.exists() ? existing(folder, brought) : null;
    if (existing != null && folder.manifest().token().equals(token.hash())) {
      return existing;
    }
    Roots roots = rootsFor(token);
    if (existing == null) {
      Suite chosen = suite == null ? roots.newest().suite() : suite;
      List<SigningKey> fresh = brought.isEmpty() ? Credentials.generateKeys(chosen) : brought;
      if (!withPendingKeys(
          folder, null, brought, () -> fresh, keys -> join(folder, token, roots, keys))) {
        return enrol(path, token, suite, brought);
      }
    } else if (roots.includes(existing.roots().newest().hash())) {
      join(folder, token, roots, existing.credentials().keys());
    } else {
      throw Disk.problem(
          path + " is enrolled with another key server or a newer root; choose another folder");
    }
    EnrolledIdentity identity = EnrolledIdentity.of(folder.load());
    // With the revocations at hand, it can start even if the key server is down by then.
    try (ServerDirectory directory = ServerDirectory.open(identity, Resolver.SYSTEM)) {
      Waiting.result(directory::started);
    }
    return identity;
  }

  /**
   * Replaces an identity's root keys. Processes that use its folder change over by themselves.
   *
   * @param brought keys to use in place of new ones, if any
   */
  public static Identity rotate(Identity identity, List<SigningKey> brought) {
    EnrolledIdentity member = EnrolledIdentity.of(identity);
    IdentityFolder folder = member.folder();
    Credentials old = folder.credentials();
    if (Files.exists(folder.pendingKeyFile())
        && isSame(KeyFile.read(folder.pendingKeyFile(), null), old.keys())) {
      // The last run got everything done but this.
      Disk.delete(folder.pendingKeyFile());
    }
    try (KeyServerLink link =
        new KeyServerLink(
            () -> old, member.roots(), member.keyServers(), Resolver.SYSTEM, any -> {})) {
      if (!withPendingKeys(
          folder,
          old.record().id(),
          brought,
          old::generateSimilarKeys,
          keys -> succeed(folder, link, old, keys))) {
        throw Disk.problem("another process has just rotated this key; see `graphene whoami`");
      }
    }
    return folder.load();
  }

  private static EnrolledIdentity existing(IdentityFolder folder, List<SigningKey> brought) {
    if (folder.load() instanceof EnrolledIdentity enrolled
        && (brought.isEmpty() || isSame(brought, enrolled.credentials().keys()))) {
      return enrolled;
    }
    throw folder.occupied();
  }

  private static Roots rootsFor(JoinToken token) {
    Roots roots =
        Waiting.result(
            () -> KeyServerLink.askForRoots(token.greeter(), token.keyServers(), Resolver.SYSTEM));
    if (!roots.includes(token.rootHash())) {
      throw new GrapheneException(
          Reason.WRONG_SERVER,
          "the key server is not the one that the token pins; get a new token");
    }
    return roots;
  }

  private static void join(
      IdentityFolder folder, JoinToken token, Roots roots, List<SigningKey> keys) {
    Credentials newcomer = Credentials.newcomer(keys);
    try (KeyServerLink link =
        new KeyServerLink(() -> newcomer, roots, token.keyServers(), Resolver.SYSTEM, any -> {})) {
      Call.Joined joined =
          Waiting.result(() -> link.call(Call.ENROL, new Call.Join(token.secret().expose())));
      Credentials issued = accept(folder, link, joined.record(), keys);
      folder.saveSealingSecrets(joined.secrets());
      folder.saveCredentials(
          issued, token.keyServers().stream().map(Address::toString).toList(), token.hash());
    }
  }

  private static void succeed(
      IdentityFolder folder, KeyServerLink link, Credentials old, List<SigningKey> keys) {
    List<VerifyingKey> next = Signatures.publicHalves(keys);
    Call.Successor successor =
        new Call.Successor(
            next.stream().map(VerifyingKey::encoded).toList(),
            Signatures.sign(keys, Call.Successor.statement(old.record().id(), KeyId.of(next))));
    byte[] record = Waiting.result(() -> link.call(Call.ROTATE, successor)).record();
    IdentityFolder.Manifest manifest = folder.manifest();
    folder.saveCredentials(
        accept(folder, link, record, keys), manifest.keyServers(), manifest.token());
  }

  /** Checks a record, and stores the roots that it needs. */
  private static Credentials accept(
      IdentityFolder folder, KeyServerLink link, byte[] encoded, List<SigningKey> keys) {
    KeyRecord record = KeyRecord.decode(encoded);
    Waiting.result(() -> link.verified(roots -> roots.check(record)));
    if (!record.keys().equals(Signatures.publicHalves(keys))) {
      throw Reader.malformed("the key server issued a record for other keys");
    }
    folder.saveRoots(link.roots());
    return new Credentials(record, keys);
  }

  /**
   * Registers the keys that an earlier run left, or else new ones, which it stores first.
   *
   * @param current the key that the folder had, if any
   * @return false, with nothing done, if another process has changed that key since
   */
  private static boolean withPendingKeys(
      IdentityFolder folder,
      @Nullable KeyId current,
      List<SigningKey> brought,
      Supplier<List<SigningKey>> generate,
      Consumer<List<SigningKey>> register) {
    Path file = folder.pendingKeyFile();
    boolean hadFolder = Files.exists(folder.path());
    AtomicBoolean isNew = new AtomicBoolean();
    AtomicReference<List<SigningKey>> pending = new AtomicReference<>();
    folder.change(() -> {
      if (folder.exists() && !folder.record().id().equals(current)) {
        return;
      }
      if (!Files.exists(file)) {
        KeyFile.create(file, brought.isEmpty() ? generate.get() : brought);

        isNew.set(true);
      }
      pending.set(KeyFile.read(file, null));
    });
    List<SigningKey> keys = pending.get();
    if (keys == null) {
      return false;
    }
    if (!brought.isEmpty() && !isSame(brought, keys)) {
      throw Disk.problem(
          file + " holds another key from a run that was cut short; finish that without --key");
    }
    boolean sent = false;
    try {
      folder.checkSameOwner(file);
      sent = true;
      register.accept(keys);
    } catch (GrapheneException e) {
      boolean refused =
          !sent
              || Set.of(Reason.BAD_TOKEN, Reason.NOT_ALLOWED, Reason.REVOKED).contains(e.reason());
      if (refused && isNew.get()) {
        Disk.delete(file);
        if (!hadFolder) {
          folder.deleteIfEmpty();
        }
      }
      throw e;
    }
    folder.change(() -> Disk.delete(file));
    return true;
  }

  private static boolean isSame(List<SigningKey> one, List<SigningKey> other) {
    return Signatures.publicHalves(one).equals(Signatures.publicHalves(other));
  }
}
