package io.graphene.internal.wire;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** What records carry. A frame never spans records. Times are in milliseconds. */
public sealed interface Frame {
  /** Writes the frame's type and fields. */
  void write(Writer out);

  /** Reads one frame. Its slices go on viewing the record. */
  static Frame read(Reader in) {
    int type = in.u8();
    return switch (type) {
      case Call.TYPE, Call.STREAM_TYPE -> Call.read(in, type == Call.STREAM_TYPE);
      case Reply.TYPE -> Reply.read(in);
      case Data.TYPE -> new Data(in.number(), in.slice());
      case Sign.TYPE -> Sign.read(in);
      case Reset.TYPE -> new Reset(in.number(), in.flag(), Refusal.read(in));
      case Credit.TYPE -> new Credit(in.number(), in.number(Integer.MAX_VALUE));
      case End.TYPE -> new End(in.number());
      case Ping.TYPE -> new Ping();
      case Pong.TYPE -> new Pong(in.number());
      case Finish.TYPE -> new Finish(in.flag());
      case Drain.TYPE -> new Drain();
      case Close.TYPE -> new Close(in.number(), in.flag(), Refusal.read(in));
      case Renew.TYPE -> new Renew(in.slice());
      case Rekey.TYPE -> new Rekey();
      case Datagram.TYPE -> Datagram.read(in);
      default -> throw Reader.malformed("unknown frame type " + type);
    };
  }

  /** A frame that concerns one call or stream. */
  sealed interface OfCall extends Frame {
    /** Returns the call's number. */
    long number();
  }

  /** A body's length and its first bytes. DATA frames bring the rest. */
  record Body(long length, Slice first) {
    static Body read(Reader in) {
      Body body = new Body(in.number(), in.slice());
      if (body.first.length() > body.length) {
        throw Reader.malformed("a body is longer than it says");
      }
      return body;
    }

    /** Returns whether no DATA frame follows. */
    public boolean whole() {
      return first.length() == length;
    }

    void write(Writer out) {
      out.number(length).slice(first);
    }
  }

  /**
   * Starts a request, or asks for a stream.
   *
   * @param deadline the session's age after which the call must not start
   */
  record Call(
      long number,
      boolean stream,
      long deadline,
      String method,
      Map<String, String> headers,
      Body body)
      implements OfCall {
    static final int TYPE = 1;
    static final int STREAM_TYPE = 2;

    static Call read(Reader in, boolean stream) {
      return new Call(
          in.number(), stream, in.number(), Headers.readToken(in), Headers.read(in), Body.read(in));
    }

    @Override
    public void write(Writer out) {
      out.u8(stream ? STREAM_TYPE : TYPE).number(number).number(deadline).text(method);
      Headers.write(out, headers);
      body.write(out);
    }
  }

  /**
   * Starts a response, or accepts a stream.
   *
   * @param lease how long the instance promises to keep the session
   */
  record Reply(long number, long lease, int status, Map<String, String> headers, Body body)
      implements OfCall {
    static final int TYPE = 3;

    static Reply read(Reader in) {
      return new Reply(
          in.number(), in.number(), in.number(Integer.MAX_VALUE), Headers.read(in), Body.read(in));
    }

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(number).number(lease).number(status);
      Headers.write(out, headers);
      body.write(out);
    }
  }

  /** The next bytes of a body or a stream. */
  record Data(long number, Slice bytes) implements OfCall {
    /** The most bytes that this frame takes beside its data. */
    public static final int OVERHEAD = 12;

    static final int TYPE = 4;

    /** Writes a frame, and returns the space for its data, which the caller must fill. */
    public static ByteBuffer reserve(Writer out, long number, int length) {
      return out.u8(TYPE).number(number).number(length).claim(length);
    }

    @Override
    public void write(Writer out) {
      reserve(out, number, bytes.length()).put(bytes.array(), bytes.offset(), bytes.length());
    }
  }

  /**
   * Signs one message that needed DATA frames, or a batch: the whole messages in this record since
   * its start or its last batch.
   *
   * @param number that one message's call, or {@link #BATCH}
   * @param age the session's age at signing
   * @param signatures one for each layer of the suite
   */
  record Sign(long number, long age, List<byte[]> signatures) implements OfCall {
    /** Stands for a batch. Calls are numbered from 1. */
    public static final long BATCH = 0;

    /** The most messages under one signature. */
    public static final int MAX_BATCH = 256;

    static final int TYPE = 5;
    private static final int MAX_SIGNATURES = 4;

    static Sign read(Reader in) {
      return new Sign(in.number(), in.number(), in.list(MAX_SIGNATURES, Reader::bytes));
    }

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(number).number(age).list(signatures, Writer::bytes);
    }
  }

  /** Ends one call or stream in failure. */
  record Reset(long number, boolean mayHaveRun, Refusal why) implements OfCall {
    static final int TYPE = 6;

    @Override
    public void write(Writer out) {
      why.write(out.u8(TYPE).number(number).flag(mayHaveRun));
    }
  }

  /** Lets the peer send more bytes on a stream. */
  record Credit(long number, int bytes) implements OfCall {
    static final int TYPE = 7;

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(number).number(bytes);
    }
  }

  /** Ends the sender's half of a stream. */
  record End(long number) implements OfCall {
    static final int TYPE = 8;

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(number);
    }
  }

  /** Bytes that travel beside a stream, outside its order and credit, and are never resent. */
  record Datagram(long number, Slice bytes) implements OfCall {
    /** The most bytes in one. */
    public static final int MAX = 60_000;

    static final int TYPE = 16;

    static Datagram read(Reader in) {
      Datagram datagram = new Datagram(in.number(), in.slice());
      if (datagram.bytes.length() > MAX) {
        throw Reader.malformed("a datagram is past its limit of " + MAX + " bytes");
      }
      return datagram;
    }

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(number).slice(bytes);
    }
  }

  /** Asks the instance for a PONG. */
  record Ping() implements Frame {
    static final int TYPE = 9;

    @Override
    public void write(Writer out) {
      out.u8(TYPE);
    }
  }

  /** Shows that the instance is alive, and gives the session's age on its clock. */
  record Pong(long age) implements Frame {
    static final int TYPE = 10;

    @Override
    public void write(Writer out) {
      out.u8(TYPE).number(age);
    }
  }

  /** Asks the instance to close once it has no call left, and perhaps to end the session too. */
  record Finish(boolean endSession) implements Frame {
    static final int TYPE = 11;

    @Override
    public void write(Writer out) {
      out.u8(TYPE).flag(endSession);
    }
  }

  /** Asks the client to finish its calls here and make a new session for the rest. */
  record Drain() implements Frame {
    static final int TYPE = 12;

    @Override
    public void write(Writer out) {
      out.u8(TYPE);
    }
  }

  /**
   * Ends the connection.
   *
   * @param lastRun from the instance, the highest call number of the session that it has run
   */
  record Close(long lastRun, boolean endSession, Refusal why) implements Frame {
    static final int TYPE = 13;

    @Override
    public void write(Writer out) {
      why.write(out.u8(TYPE).number(lastRun).flag(endSession));
    }
  }

  /** Carries a whole PUB, ACK or ERR, to renew the session. */
  record Renew(Slice message) implements Frame {
    static final int TYPE = 14;

    @Override
    public void write(Writer out) {
      out.u8(TYPE).slice(message);
    }
  }

  /** Ends its record, and says that the sender's next record belongs to the renewed session. */
  record Rekey() implements Frame {
    static final int TYPE = 15;

    @Override
    public void write(Writer out) {
      out.u8(TYPE);
    }
  }
}
