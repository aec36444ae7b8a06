package io.graphene.internal.crypto;

import io.graphene.internal.wire.Writer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;

/** Key material. It does not print, and closing it overwrites it. */
public final class Secret implements AutoCloseable {
  private static final ThreadLocal<SecureRandom> RANDOM =
      ThreadLocal.withInitial(SecureRandom::new);

  private final byte[] bytes;
  private volatile boolean erased;

  /** Takes ownership of the array. */
  public Secret(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns fresh random bytes. */
  public static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random().nextBytes(bytes);
    return bytes;
  }

  static SecureRandom random() {
    return RANDOM.get();
  }

  /** Joins secrets, each with its length, into a new one. */
  public static Secret join(List<Secret> parts) {
    // Sized so that the writer never grows, which would leave a copy behind.
    Writer out = new Writer(parts.stream().mapToInt(part -> part.bytes.length + 4).sum());
    parts.forEach(part -> out.bytes(part.expose()));
    Secret joined = new Secret(out.toArray());
    Arrays.fill(out.view().array(), (byte) 0);
    return joined;
  }

  /**
   * Returns the bytes themselves, to hand to a primitive.
   *
   * @throws IllegalStateException once erased, since a key of zeros must never be used
   */
  public byte[] expose() {
    if (erased) {
      throw new IllegalStateException("this secret was erased");
    }
    return bytes;
  }

  /** Copies part of this secret into a new one. */
  public Secret part(int start, int length) {
    return new Secret(Arrays.copyOfRange(expose(), start, start + length));
  }

  @Override
  public void close() {
    erased = true;
    Arrays.fill(bytes, (byte) 0);
  }

  @Override
  public String toString() {
    return "Secret[hidden]";
  }
}
