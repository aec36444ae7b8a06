package io.graphene.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The one bounds-checked reader. Every failure is {@link Reason#MALFORMED}. */
public final class Reader {
  private final byte[] bytes;
  private final int limit;
  private int position;

  /** Reads a whole array. */
  public Reader(byte[] bytes) {
    this(Slice.of(bytes));
  }

  /** Reads part of an array. */
  public Reader(Slice slice) {
    this.bytes = slice.array();
    this.position = slice.offset();
    this.limit = slice.offset() + slice.length();
  }

  /** Returns the exception for bytes that break the protocol. */
  public static GrapheneException malformed(String what) {
    return new GrapheneException(Reason.MALFORMED, "malformed message: " + what);
  }

  /** Returns whether any byte is left. */
  public boolean hasMore() {
    return position < limit;
  }

  /** Returns how many bytes are left. */
  public int remaining() {
    return limit - position;
  }

  /** Reads one unsigned byte. */
  public int u8() {
    return bytes[advance(1)] & 0xff;
  }

  /** Reads a byte that must be 0 or 1. */
  public boolean flag() {
    int value = u8();
    if (value > 1) {
      throw malformed("a flag is " + value);
    }
    return value == 1;
  }

  /** Reads eight bytes, most significant first. */
  public long u64() {
    return ByteBuffer.wrap(bytes).getLong(advance(Long.BYTES));
  }

  /** Reads an LEB128 number of at most 56 bits, in its shortest form. */
  public long number() {
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      int next = u8();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        if (next == 0 && shift > 0) {
          throw malformed("a number is padded");
        }
        return value;
      }
    }
    throw malformed("a number is too long");
  }

  /** Reads a number no greater than {@code max}. */
  public int number(int max) {
    long value = number();
    if (value > max) {
      throw malformed("a field is " + value + ", past its limit of " + max);
    }
    return (int) value;
  }

  /** Reads a fixed count of bytes. */
  public byte[] raw(int length) {
    return new Slice(bytes, advance(length), length).copy();
  }

  /** Reads a length and that many bytes, without copying them. */
  public Slice slice() {
    int length = number(Integer.MAX_VALUE);
    return new Slice(bytes, advance(length), length);
  }

  /** Reads a length and that many bytes. */
  public byte[] bytes() {
    return slice().copy();
  }

  /** Reads a length and that many bytes of UTF-8. */
  public String text() {
    Slice slice = slice();
    String text = new String(bytes, slice.offset(), slice.length(), UTF_8);
    // Decoding puts this character in the place of bad bytes, so two inputs would read as one.
    if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), slice.copy())) {
      throw malformed("a text is not UTF-8");
    }
    return text;
  }

  /** Reads a reason's code. */
  public Reason reason() {
    int code = u8();
    return Arrays.stream(Reason.values())
        .filter(reason -> reason.code() == code)
        .findFirst()
        .orElse(Reason.INTERNAL);
  }

  /** Reads a byte that is the place of one of {@code choices}, counted from 1. */
  public <T> T choice(List<T> choices) {
    int code = u8();
    if (code == 0 || code > choices.size()) {
      throw malformed("unknown code " + code);
    }
    return choices.get(code - 1);
  }

  /** Reads a count no greater than {@code max} and that many items. */
  public <T> List<T> list(int max, Function<Reader, T> item) {
    int count = number(max);
    List<T> items = new ArrayList<>();
    while (items.size() < count) {
      items.add(item.apply(this));
    }
    return List.copyOf(items);
  }

  /** Reads all that is left, without copying it. */
  public Slice rest() {
    int length = limit - position;
    return new Slice(bytes, advance(length), length);
  }

  /** Reads one value that must fill all that is left. */
  public <T> T whole(Function<Reader, T> value) {
    T result = value.apply(this);
    if (hasMore()) {
      throw malformed("it has bytes left over");
    }
    return result;
  }

  private int advance(int length) {
    if (length > limit - position) {
      throw malformed("it ends early");
    }
    position += length;
    return position - length;
  }
}
