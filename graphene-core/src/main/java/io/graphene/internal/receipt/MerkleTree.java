package io.graphene.internal.receipt;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** An RFC 9162 Merkle tree, with hashes of 32 bytes. */
final class MerkleTree {
  // Pairing from the left and lifting an odd node unchanged gives the RFC's recursive shape.
  private final List<List<byte[]>> levels = new ArrayList<>();

  MerkleTree(Hash hash, List<byte[]> leafHashes) {
    List<byte[]> level = leafHashes;
    levels.add(level);
    while (level.size() > 1) {
      List<byte[]> above = new ArrayList<>((level.size() + 1) / 2);
      for (int i = 0; i < level.size(); i += 2) {
        above.add(i + 1 < level.size() ? node(hash, level.get(i), level.get(i + 1)) : level.get(i));
      }
      level = above;
      levels.add(level);
    }
  }

  /** Starts the input of a leaf's hash. */
  static Writer leaf() {
    return new Writer(256).u8(0);
  }

  /** Returns the root that a path leads to, as in section 2.1.3.2. */
  static byte[] climb(Hash hash, byte[] leafHash, int index, int size, List<byte[]> path) {
    Iterator<byte[]> siblings = path.iterator();
    byte[] value = leafHash;
    for (int at = index, width = size; width > 1; at /= 2, width = (width + 1) / 2) {
      if ((at ^ 1) < width) {
        byte[] sibling = siblings.hasNext() ? siblings.next() : new byte[0];
        if (sibling.length != Hash.SHORT) {
          throw Reader.malformed("a Merkle path is too short");
        }
        value = at % 2 == 0 ? node(hash, value, sibling) : node(hash, sibling, value);
      }
    }
    if (index < 0 || index >= size || siblings.hasNext()) {
      throw Reader.malformed("a Merkle path does not fit its tree");
    }
    return value;
  }

  byte[] root() {
    return levels.getLast().get(0);
  }

  List<byte[]> path(int index) {
    List<byte[]> path = new ArrayList<>(levels.size() - 1);
    int at = index;
    for (List<byte[]> level : levels) {
      if ((at ^ 1) < level.size()) {
        path.add(level.get(at ^ 1));
      }
      at /= 2;
    }
    return path;
  }

  private static byte[] node(Hash hash, byte[] left, byte[] right) {
    return hash.shortDigest(new Writer(1 + 2 * Hash.SHORT).u8(1).raw(left).raw(right).view());
  }
}
