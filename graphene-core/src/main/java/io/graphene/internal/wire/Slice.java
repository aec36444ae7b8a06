package io.graphene.internal.wire;

import java.util.Arrays;
import java.util.Objects;

/** A view of part of an array. It is valid only as long as its owner leaves the array alone. */
public record Slice(byte[] array, int offset, int length) {
  /** No bytes. */
  public static final Slice EMPTY = of(new byte[0]);

  /** Views a whole array. */
  public static Slice of(byte[] array) {
    return new Slice(array, 0, array.length);
  }

  /** Returns the bytes in an array of their own. */
  public byte[] copy() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  /** Copies the bytes into another array. */
  public void copyTo(byte[] target, int position) {
    System.arraycopy(array, offset, target, position, length);
  }

  /** Views {@code count} of these bytes, from the one at {@code start}. */
  public Slice part(int start, int count) {
    Objects.checkFromIndexSize(start, count, length);
    return new Slice(array, offset + start, count);
  }

  /** Views the bytes from the one at {@code start} to the end. */
  public Slice from(int start) {
    return part(start, length - start);
  }
}
