package io.graphene.internal.crypto;

import java.util.List;
import java.util.stream.IntStream;

/** Signing with a list of keys, all of which must agree. */
public final class Signatures {
  /** The most keys that one party has. */
  public static final int MAX_KEYS = 4;

  private Signatures() {}

  /** Returns one signature from each key. */
  public static List<byte[]> sign(List<SigningKey> keys, byte[] message) {
    return keys.stream().map(key -> key.sign(message)).toList();
  }

  /** Returns whether there is a key, and each key made the signature in its place. */
  public static boolean verify(List<VerifyingKey> keys, byte[] message, List<byte[]> signatures) {
    return !keys.isEmpty()
        && keys.size() == signatures.size()
        && IntStream.range(0, keys.size())
            .allMatch(i -> keys.get(i).verifies(message, signatures.get(i)));
  }

  /** Returns the public halves of keys. */
  public static List<VerifyingKey> publicHalves(List<SigningKey> keys) {
    return keys.stream().map(SigningKey::verifyingKey).toList();
  }
}
