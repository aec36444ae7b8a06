package io.graphene.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.Reason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/** Writes what {@link Reader} reads, into an array that grows. */
public final class Writer {
  private byte[] bytes;
  private int size;

  /** Starts empty. */
  public Writer() {
    this(128);
  }

  /** Starts empty, with room for {@code capacity} bytes. */
  public Writer(int capacity) {
    this.bytes = new byte[capacity];
  }

  /** Starts something to hash or sign, under a label that nothing else uses. */
  public static Writer labelled(String label) {
    return new Writer().text(label);
  }

  /** Writes one byte. */
  public Writer u8(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  /** Writes 0 or 1. */
  public Writer flag(boolean value) {
    return u8(value ? 1 : 0);
  }

  /** Writes eight bytes, most significant first. */
  public Writer u64(long value) {
    return raw(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }

  /** Writes an LEB128 number of at most 56 bits. */
  public Writer number(long value) {
    if (value >>> 56 != 0) {
      throw new IllegalArgumentException("out of range: " + value);
    }
    long rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      u8((int) rest | 0x80);
    }
    return u8((int) rest);
  }

  /** Writes bytes with no length. */
  public Writer raw(byte[] value) {
    return raw(Slice.of(value));
  }

  /** Writes bytes with no length. */
  public Writer raw(Slice value) {
    reserve(value.length());
    value.copyTo(bytes, size);
    size += value.length();
    return this;
  }

  /** Writes a length and bytes. */
  public Writer bytes(byte[] value) {
    return slice(Slice.of(value));
  }

  /** Writes a length and bytes. */
  public Writer slice(Slice value) {
    return number(value.length()).raw(value);
  }

  /** Writes a length and UTF-8. */
  public Writer text(String value) {
    return bytes(value.getBytes(UTF_8));
  }

  /** Writes a reason's code. */
  public Writer reason(Reason reason) {
    return u8(reason.code());
  }

  /** Writes the place of a value among {@code choices}, counted from 1. */
  public <T> Writer choice(List<T> choices, T value) {
    return u8(choices.indexOf(value) + 1);
  }

  /** Writes a count and the items. */
  public <T> Writer list(List<T> items, BiConsumer<Writer, T> item) {
    number(items.size());
    for (T each : items) {
      item.accept(this, each);
    }
    return this;
  }

  /** Counts the next bytes as written, and returns them for the caller to fill. */
  public ByteBuffer claim(int length) {
    reserve(length);
    size += length;
    return ByteBuffer.wrap(bytes, size - length, length);
  }

  /** Returns the count of bytes written. */
  public int size() {
    return size;
  }

  /** Forgets the bytes written, and keeps the array. */
  public Writer clear() {
    size = 0;
    return this;
  }

  /** Views the bytes written, until the next write. */
  public Slice view() {
    return new Slice(bytes, 0, size);
  }

  /** Copies the bytes written. */
  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
    }
  }
}
