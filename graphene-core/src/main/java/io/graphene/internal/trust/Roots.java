package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Families;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.files.Disk;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A key server's roots, oldest first, each signed by the one before. It is immutable. */
public final class Roots {
  static final int MAX_GENERATIONS = 1000;

  private static final String LABEL = "graphene root";

  private final List<Root> roots;
  private final List<byte[]> encoded;

  private Roots(List<Root> roots, List<byte[]> encoded) {
    this.roots = List.copyOf(roots);
    this.encoded = List.copyOf(encoded);
  }

  /** Returns a root signed by its predecessor's keys or, if it is the first, by its own. */
  public static byte[] sign(Root root, List<SigningKey> signer) {
    if (root.generation() > MAX_GENERATIONS) {
      throw Disk.problem("a key server has at most " + MAX_GENERATIONS + " roots");
    }
    return Signed.sign(LABEL, root.write(new Writer()), signer).encode();
  }

  /**
   * Reads a chain and checks its links. The caller must have a reason to trust one of its roots.
   *
   * @throws GrapheneException if a link is broken
   */
  public static Roots decode(List<byte[]> chain) {
    if (chain.isEmpty()) {
      throw Reader.malformed("a trust anchor has no root");
    }
    List<Root> roots = new ArrayList<>();
    for (byte[] link : chain) {
      Signed signed = Signed.decode(link);
      Root root = new Reader(signed.content()).whole(Root::read);
      Root signer = roots.isEmpty() ? root : roots.getLast();
      if (root.generation() != roots.size() + 1
          || !Arrays.equals(root.previous(), roots.isEmpty() ? new byte[0] : signer.hash())
          || Families.count(root.keys()) < Families.count(signer.keys())
          || !signed.isBy(LABEL, signer.keys())) {
        throw new GrapheneException(
            Reason.BAD_SIGNATURE, "root " + root.generation() + " is not properly signed");
      }
      roots.add(root);
    }
    return new Roots(roots, chain);
  }

  /** Returns the signed roots. */
  public List<byte[]> encoded() {
    return encoded;
  }

  /** Returns the root in use. */
  public Root newest() {
    return roots.getLast();
  }

  /** Returns whether the root with this hash is here, which vouches for the whole chain. */
  public boolean includes(byte[] rootHash) {
    return roots.stream().anyMatch(root -> Arrays.equals(root.hash(), rootHash));
  }

  /**
   * Returns the longer of two chains from one key server.
   *
   * @throws GrapheneException with {@link Reason#WRONG_SERVER} unless one begins with the other
   */
  public Roots merge(Roots other) {
    if (other.roots.size() > roots.size()) {
      return other.merge(this);
    }
    if (!includes(other.newest().hash())) {
      throw new GrapheneException(Reason.WRONG_SERVER, "the roots belong to another key server");
    }
    return this;
  }

  /**
   * Checks that one of these roots issued a record.
   *
   * @throws GrapheneException with {@link Reason#UNKNOWN_KEY} if none did
   */
  public KeyRecord check(KeyRecord record) {
    if (!anySigned(record::issuedBy)) {
      throw new GrapheneException(
          Reason.UNKNOWN_KEY,
          "the record of "
              + record.peer()
              + " is not signed by this key server; if its root has rotated, get a newer"
              + " trust.json");
    }
    return record;
  }

  /** Returns the content of something that any of these roots signed. */
  Reader open(String label, byte[] document) {
    Signed signed = Signed.decode(document);
    if (!anySigned(keys -> signed.isBy(label, keys))) {
      throw new GrapheneException(
          Reason.BAD_SIGNATURE, "a " + label + " is not signed by this key server");
    }
    return new Reader(signed.content());
  }

  /** Returns a chain of the root in use alone, to check what a retired root may not say. */
  public Roots withoutRetired() {
    return new Roots(List.of(newest()), List.of());
  }

  private boolean anySigned(Predicate<List<VerifyingKey>> test) {
    return IntStream.range(0, roots.size())
        .anyMatch(age -> test.test(roots.get(roots.size() - 1 - age).keys()));
  }
}
