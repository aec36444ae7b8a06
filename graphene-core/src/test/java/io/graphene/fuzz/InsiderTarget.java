package io.graphene.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.Insider;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import io.graphene.testing.FixedKeys;
import io.graphene.testing.FuzzTarget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An authenticated peer that sends a real engine whatever it likes. An input is a byte of flags,
 * and then steps, each of which starts with its kind.
 */
abstract class InsiderTarget extends FuzzTarget {
  static final int SIGNED = 1;
  static final int SHORT_LIVED = 2;

  static final int FRAMES = 0;
  static final int SIGNED_FRAMES = 1;
  static final int PLAINTEXT = 2;
  static final int PADDED_FRAMES = 3;
  static final int REPEATED_FRAMES = 4;
  static final int WAIT = 5;
  static final int PROMPT = 6;
  private static final int KINDS = 7;

  private static final int MOST_SENT = 200_000;

  /** More than a stream's first window, and than one record. */
  static final byte[] LARGE = new byte[70_000];

  final boolean udp;
  World world;
  Insider insider;
  boolean signed;

  private final FakeDirectory client = FixedKeys.member("prod/checkout", 1);
  private final FakeDirectory instance = FixedKeys.member(World.SERVICE, 2);
  private int sent;

  InsiderTarget(boolean udp) {
    // Bodies may be declared up to the window of 32 MiB.
    super(25, 128);
    this.udp = udp;
  }

  /** Returns a long script, since Jazzer is slow to let inputs grow past its longest seed. */
  @Override
  protected final List<byte[]> nearMisses() {
    Frame late = new Frame.Data(9, Slice.of(new byte[500]));
    return List.of(script(0, step(FRAMES, late), step(PADDED_FRAMES, 9), step(REPEATED_FRAMES, 9)));
  }

  /** Sets up the engine under test, and returns its peer. */
  abstract Insider connect(int flags);

  /** Has the engine's own application do something. */
  abstract void prompt(int what);

  /** Returns what to sign for a frame, or null if it is not one that this peer can sign. */
  abstract Content content(Frame frame);

  /** Lets the connection die, and checks what it leaves. */
  abstract void conclude();

  @Override
  protected final void take(byte[] input) {
    world = new World(1, client, instance);
    world.udp = udp;
    world.lifetime = Duration.ofSeconds((input[0] & SHORT_LIVED) == 0 ? 3600 : 8);
    signed = (input[0] & SIGNED) != 0;
    sent = 0;
    insider = connect(input[0] & 0xff);
    for (byte[] step : Steps.split(rest(input))) {
      if (sent < MOST_SENT) {
        play(choice(step, KINDS), rest(step));
        world.time.pass(Duration.ofMillis(3));
      }
    }
    conclude();
  }

  static byte[] script(int flags, byte[]... steps) {
    return tagged(flags, Steps.join(steps));
  }

  static byte[] step(int kind, Frame... frames) {
    Writer out = new Writer().u8(kind);
    Arrays.stream(frames).forEach(frame -> frame.write(out));
    return out.toArray();
  }

  static byte[] step(int kind, int argument) {
    return new byte[] {(byte) kind, (byte) argument};
  }

  static Slice text(String text) {
    return Slice.of(text.getBytes(UTF_8));
  }

  /** Returns steps with each kind of item that a datagram's record holds. */
  static byte[][] items() {
    Writer loose = new Writer();
    new Frame.Datagram(1, text("hi")).write(loose);
    Writer ping = new Writer().flag(true).number(1).number(1);
    new Frame.Credit(1, 10).write(ping);
    return new byte[][] {
      {PLAINTEXT, 2, 5, 0, 0, 0, 0, 0, 0, 0, 1, 6, 0, 0, 0, 0, 0, 0, 0, 1},
      new Writer()
          .u8(PLAINTEXT)
          .u8(1)
          .number(9)
          .number((1L << 36) + 1)
          .number(1)
          .number(0)
          .number(1)
          .toArray(),
      piece(4, 0, loose.size(), 0, loose.view().part(0, 2)),
      piece(4, 0, loose.size(), 2, loose.view().from(2)),
      piece(3, 3, ping.size(), 0, ping.view())
    };
  }

  final BodyDigest digest(Frame.Body body) {
    return new BodyDigest(insider.session.suite(), body.first().copy(), false);
  }

  private static byte[] piece(int item, int group, int size, int offset, Slice bytes) {
    Writer out = new Writer().u8(PLAINTEXT).u8(item).number(group).number(size).number(offset);
    return out.slice(bytes).toArray();
  }

  private void play(int kind, byte[] bytes) {
    int argument = bytes.length == 0 ? 0 : choice(bytes, 256);
    byte[] tail = bytes.length == 0 ? bytes : rest(bytes);
    switch (kind) {
      case FRAMES -> send(bytes);
      case SIGNED_FRAMES -> send(signed ? withSignature(bytes) : bytes);
      case PLAINTEXT -> insider.seal(fit(bytes));
      case PADDED_FRAMES -> send(Arrays.copyOf(tail, tail.length + 256 * argument));
      case REPEATED_FRAMES -> {
        Writer copies = new Writer();
        for (int i = 0; i < 4 * argument && copies.size() < MOST_SENT; i++) {
          copies.raw(tail);
        }
        send(copies.toArray());
      }
      case WAIT -> world.time.pass(Duration.ofMillis((long) argument * argument));
      default -> prompt(argument);
    }
  }

  private void send(byte[] frames) {
    sent += frames.length;
    insider.sendRaw(fit(frames));
  }

  private static byte[] fit(byte[] bytes) {
    return Arrays.copyOf(bytes, Math.min(bytes.length, Message.Sealed.MAX_FRAMES));
  }

  /** Adds a true signature for the whole messages among these frames. */
  private byte[] withSignature(byte[] frames) {
    List<Content> contents = new ArrayList<>();
    try {
      for (Reader in = new Reader(frames); in.hasMore(); ) {
        Content content = content(Frame.read(in));
        if (content != null) {
          contents.add(content);
        }
      }
    } catch (GrapheneException malformed) {
      return frames;
    }
    Writer out = new Writer().raw(frames);
    if (!contents.isEmpty()) {
      insider.session.notary().sign(Frame.Sign.BATCH, 0, contents).frame().write(out);
    }
    return out.toArray();
  }
}
