package io.graphene.internal.wire;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.util.List;

/** The seven messages, and the four-byte header that starts each: a type, then a length. */
public enum MessageType {
  PUB(0xc1, 60_000),
  ACK(0xc2, 60_000),
  RECON(0xc3, 256),
  REQ(0xc4, Message.Sealed.MAX_FRAMES + 256),
  RES(0xc5, Message.Sealed.MAX_FRAMES + 256),
  EXP(0xc6, 16),
  ERR(0xc7, 4096);

  /** The size of a header. */
  public static final int HEADER = 4;

  private static final List<MessageType> ALL = List.of(values());

  private final int code;
  private final int maxBody;

  MessageType(int code, int maxBody) {
    this.code = code;
    this.maxBody = maxBody;
  }

  /**
   * Returns the type that a message's first byte stands for.
   *
   * @throws GrapheneException with {@link Reason#NOT_GRAPHENE} if there is none
   */
  public static MessageType of(byte first) {
    int place = (first & 0xff) - PUB.code;
    if (place < 0 || place >= ALL.size()) {
      throw new GrapheneException(
          Reason.NOT_GRAPHENE, "the peer speaks " + foreign(first) + ", not Graphene");
    }
    return ALL.get(place);
  }

  /**
   * Returns the length of the body that follows a header, read as one big-endian int.
   *
   * @throws GrapheneException if the type is unknown, or the length is past the type's limit
   */
  public static int bodyLength(int header) {
    MessageType type = of((byte) (header >>> 24));
    int length = header & 0xffffff;
    if (length > type.maxBody) {
      throw new GrapheneException(
          Reason.TOO_LARGE,
          type + " of " + length + " bytes is past its limit of " + type.maxBody + " bytes");
    }
    return length;
  }

  /** Returns the header for a body of this length, as one big-endian int. */
  public int header(int bodyLength) {
    return code << 24 | bodyLength;
  }

  private static String foreign(byte first) {
    if (first == 0x15 || first == 0x16) {
      return "TLS";
    }
    return first >= ' ' && first <= '~' ? "HTTP or another text protocol" : "another protocol";
  }
}
