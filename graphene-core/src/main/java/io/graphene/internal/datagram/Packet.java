package io.graphene.internal.datagram;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One datagram, as it looks from outside the encryption. Any of its parts may be absent.
 *
 * @param route the instance's, or 0 while that is unknown
 * @param id names the connection. The client picks it at random.
 * @param cookie an instance's token for the client's address, or the client's echo of it
 * @param fragment part of a message that is not a record
 * @param have which fragments of the other side's message have come
 */
public record Packet(
    long route,
    long id,
    @Nullable Slice cookie,
    @Nullable Fragment fragment,
    @Nullable Have have,
    @Nullable Sealed sealed) {
  /** The size of the largest datagram. */
  public static final int MAX = 1200;

  /** The size of the smallest, which says that its sender does not know the connection. */
  public static final int HEADER = 17;

  static final int COOKIE_SIZE = 16;

  // The high half of the first byte is the version; the low half says which parts follow.
  private static final int MARK = 0xd0;
  private static final int COOKIE = 1;
  private static final int FRAGMENT = 2;
  private static final int HAVE = 4;
  private static final int SEALED = 8;

  /** One of the {@code count} pieces of a message. */
  public record Fragment(int index, int count, Slice bytes) {
    /** The size of each but the last. */
    static final int SIZE = 1150;

    static final int MAX_COUNT = 56;

    /** Returns a short message in one piece. */
    public static Fragment of(Message message) {
      return new Fragment(0, 1, Slice.of(message.encode()));
    }

    private static Fragment read(Reader in) {
      Fragment fragment = new Fragment(in.u8(), in.number(MAX_COUNT), in.slice());
      int length = fragment.bytes.length();
      if (fragment.index >= fragment.count || length == 0 || length > SIZE) {
        throw Reader.malformed("a fragment is out of range");
      }
      return fragment;
    }

    /** Returns whether this is all of a message of the given type. */
    public boolean isWhole(MessageType type) {
      return count == 1 && starts(type);
    }

    /** Returns whether this could be part of a PUB or RECON, and so of what a client sends. */
    public boolean mayOpen() {
      return index > 0 || starts(MessageType.PUB) || isWhole(MessageType.RECON);
    }

    private boolean starts(MessageType type) {
      return index == 0 && bytes.array()[bytes.offset()] == (byte) (type.header(0) >>> 24);
    }
  }

  /**
   * A report on a message in several fragments.
   *
   * @param bits one for each fragment that has come, from the lowest
   * @param again whether the sender has waited in vain for the rest
   */
  public record Have(long bits, boolean again) {}

  /** A record and its number. */
  public record Sealed(long number, Slice ciphertext) {}

  /** Returns a datagram that holds one short message. */
  public static Packet of(long route, long id, Message message) {
    return new Packet(route, id, null, Fragment.of(message), null, null);
  }

  /** Returns the hint that a connection is unknown. */
  public static Packet unknown(long route, long id) {
    return new Packet(route, id, null, null, null, null);
  }

  /** Returns whether this is the hint that a connection is unknown. It is never answered. */
  public boolean isBare() {
    return cookie == null && fragment == null && have == null && sealed == null;
  }

  /** Reads a datagram, and goes on viewing its bytes. Returns null if it is not one of ours. */
  public static @Nullable Packet read(Slice datagram) {
    if (datagram.length() < HEADER
        || datagram.length() > MAX
        || (datagram.array()[datagram.offset()] & 0xf0) != MARK) {
      return null;
    }
    try {
      return new Reader(datagram).whole(in -> read(in, datagram));
    } catch (GrapheneException garbled) {
      return null;
    }
  }

  private static Packet read(Reader in, Slice datagram) {
    int parts = in.u8();
    long route = in.u64();
    long id = in.u64();
    Slice cookie = (parts & COOKIE) == 0 ? null : Slice.of(in.raw(COOKIE_SIZE));
    Fragment fragment = (parts & FRAGMENT) == 0 ? null : Fragment.read(in);
    Have have = (parts & HAVE) == 0 ? null : new Have(in.number(), in.flag());
    if ((parts & (COOKIE | FRAGMENT | HAVE)) != 0) {
      Slice clear = datagram.part(0, datagram.length() - in.remaining());
      if (!Arrays.equals(checksum(clear), in.raw(Integer.BYTES))) {
        throw Reader.malformed("a checksum is wrong");
      }
    }
    Sealed sealed = (parts & SEALED) == 0 ? null : new Sealed(in.number(), in.rest());
    return new Packet(route, id, cookie, fragment, have, sealed);
  }

  /** Returns the datagram's bytes. */
  public Slice encode() {
    return write(new Writer()).view();
  }

  Writer write(Writer out) {
    int clear =
        (cookie == null ? 0 : COOKIE)
            | (fragment == null ? 0 : FRAGMENT)
            | (have == null ? 0 : HAVE);
    out.u8(MARK | clear | (sealed == null ? 0 : SEALED)).u64(route).u64(id);
    if (cookie != null) {
      out.raw(cookie);
    }
    if (fragment != null) {
      out.u8(fragment.index).number(fragment.count).slice(fragment.bytes);
    }
    if (have != null) {
      out.number(have.bits).flag(have.again);
    }
    if (clear != 0) {
      // No defence against forgery. It keeps an accident from spoiling a handshake.
      out.raw(checksum(out.view()));
    }
    return sealed == null ? out : out.number(sealed.number).raw(sealed.ciphertext);
  }

  private static byte[] checksum(Slice bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.array(), bytes.offset(), bytes.length());
    return ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
  }
}
