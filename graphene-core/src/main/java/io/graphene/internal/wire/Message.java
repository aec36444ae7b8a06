package io.graphene.internal.wire;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The seven messages, as they look from outside the encryption. */
public sealed interface Message {
  /** The protocol's version. */
  int VERSION = 1;

  /** The size of the random that each side adds to a reconnection. */
  int RANDOM = 16;

  /** Returns which of the seven this is. */
  MessageType type();

  /** Writes all that follows the header. */
  void writeBody(Writer out);

  /** Returns the header and body. */
  default byte[] encode() {
    Writer out = new Writer().raw(new byte[MessageType.HEADER]);
    writeBody(out);
    byte[] bytes = out.toArray();
    ByteBuffer.wrap(bytes).putInt(type().header(bytes.length - MessageType.HEADER));
    return bytes;
  }

  /** Reads one whole message. A REQ or RES goes on viewing the given bytes. */
  static Message decode(Slice whole) {
    Reader in = new Reader(whole);
    int header = ByteBuffer.wrap(in.raw(MessageType.HEADER)).getInt();
    if (MessageType.bodyLength(header) != whole.length() - MessageType.HEADER) {
      throw Reader.malformed("its length is wrong");
    }
    return switch (MessageType.of((byte) (header >>> 24))) {
      case PUB -> Pub.read(in);
      case ACK -> new Ack(in.rest().copy());
      case RECON -> Recon.read(in);
      case REQ -> new Req(in.flag(), in.rest());
      case RES -> Res.read(in);
      case EXP -> in.whole(Exp::read);
      case ERR -> in.whole(Err::read);
    };
  }

  /** A connection's first message. */
  sealed interface Opening extends Message {
    /** Returns a name for the connection that the client, front end and instance all arrive at. */
    String connectionId();
  }

  /** Asks for a new session. It holds Noise's first message, sealed to a sealing key's epoch. */
  record Pub(long epoch, byte[] noise) implements Opening {
    // A line break makes an HTTP server answer at once, so the client can say what it found.
    private static final byte[] MARK = {'\r', '\n'};

    static Pub read(Reader in) {
      if (!Arrays.equals(in.raw(MARK.length), MARK)) {
        throw Reader.malformed("PUB lacks its mark");
      }
      int version = in.u8();
      if (version != VERSION) {
        throw new GrapheneException(
            Reason.UNSUPPORTED_VERSION, "the client speaks version " + version);
      }
      return new Pub(in.number(), in.rest().copy());
    }

    @Override
    public String connectionId() {
      return HexFormat.of().formatHex(noise, 0, Math.min(noise.length, Long.BYTES));
    }

    @Override
    public MessageType type() {
      return MessageType.PUB;
    }

    @Override
    public void writeBody(Writer out) {
      out.raw(MARK).u8(VERSION).number(epoch).raw(noise);
    }
  }

  /** Accepts a PUB, with Noise's second message, or a RECON, with a random and a sealed number. */
  record Ack(byte[] answer) implements Message {
    @Override
    public MessageType type() {
      return MessageType.ACK;
    }

    @Override
    public void writeBody(Writer out) {
      out.raw(answer);
    }
  }

  /** Reconnects to a session. The tag proves that the sender holds the step's secret. */
  record Recon(SessionKey key, byte[] random, byte[] tag) implements Opening {
    /** Returns the RECON that asks an instance for its route and health. */
    public static Recon probe() {
      return new Recon(new SessionKey(new byte[SessionKey.SIZE]), new byte[RANDOM], new byte[0]);
    }

    static Recon read(Reader in) {
      return new Recon(new SessionKey(in.raw(SessionKey.SIZE)), in.raw(RANDOM), in.rest().copy());
    }

    @Override
    public String connectionId() {
      return HexFormat.of().toHexDigits(key.handle());
    }

    @Override
    public MessageType type() {
      return MessageType.RECON;
    }

    @Override
    public void writeBody(Writer out) {
      out.raw(key.bytes()).raw(random).raw(tag);
    }
  }

  /** A record: frames, encrypted under a connection's early or full keys. */
  sealed interface Sealed extends Message {
    /** The most bytes of frames in one record. */
    int MAX_FRAMES = 64 * 1024;

    /** The size of what precedes the ciphertext. */
    int PREFIX = MessageType.HEADER + 1;

    /** Returns what precedes a record's ciphertext, which is also its associated data. */
    static byte[] prefix(MessageType type, boolean early, int ciphertextLength) {
      return ByteBuffer.allocate(PREFIX)
          .putInt(type.header(1 + ciphertextLength))
          .put((byte) (early ? 1 : 0))
          .array();
    }

    /** Returns whether the early key sealed it. */
    boolean early();

    /** Returns the encrypted frames and their tags. */
    Slice ciphertext();

    @Override
    default void writeBody(Writer out) {
      out.flag(early()).raw(ciphertext());
    }
  }

  /** A record from the client. */
  record Req(boolean early, Slice ciphertext) implements Sealed {
    @Override
    public MessageType type() {
      return MessageType.REQ;
    }
  }

  /** A record from the instance, which has no early key. */
  record Res(Slice ciphertext) implements Sealed {
    static Res read(Reader in) {
      if (in.flag()) {
        throw Reader.malformed("RES is marked early");
      }
      return new Res(in.rest());
    }

    @Override
    public boolean early() {
      return false;
    }

    @Override
    public MessageType type() {
      return MessageType.RES;
    }
  }

  /** Says, in cleartext, that a session is unknown. It also answers a probe. */
  record Exp(long route, Health health) implements Message {
    private static final List<Health> HEALTH = List.of(Health.values());

    static Exp read(Reader in) {
      return new Exp(in.u64(), in.choice(HEALTH));
    }

    @Override
    public MessageType type() {
      return MessageType.EXP;
    }

    @Override
    public void writeBody(Writer out) {
      out.u64(route).choice(HEALTH, health);
    }
  }

  /** A refusal. It is only ever a hint, since anyone on the path can forge or withhold one. */
  sealed interface Err extends Message {
    private static Err read(Reader in) {
      return in.flag() ? new SealedErr(in.rest().copy()) : new ClearErr(in.reason());
    }

    @Override
    default MessageType type() {
      return MessageType.ERR;
    }
  }

  /** Refuses, in cleartext, a message that was not opened. */
  record ClearErr(Reason reason) implements Err {
    @Override
    public void writeBody(Writer out) {
      out.flag(false).reason(reason);
    }
  }

  /** Refuses a PUB that was opened, inside Noise's second message. */
  record SealedErr(byte[] noise) implements Err {
    @Override
    public void writeBody(Writer out) {
      out.flag(true).raw(noise);
    }
  }
}
