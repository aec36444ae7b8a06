package io.graphene.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.testing.FuzzTarget;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Frames, with their headers and refusals. */
class FrameFuzzTest extends FuzzTarget {
  FrameFuzzTest() {
    super(3000, 1, Reason.MALFORMED);
  }

  @Override
  protected List<byte[]> examples() {
    return Samples.frames(new Random(2)).stream().map(FrameFuzzTest::encode).toList();
  }

  @Override
  protected void take(byte[] input) {
    for (Reader in = new Reader(input); in.hasMore(); ) {
      int start = input.length - in.remaining();
      Frame frame = Frame.read(in);
      if (frame instanceof Frame.Reset reset) {
        check(reset.why());
      } else if (frame instanceof Frame.Close close) {
        check(close.why());
      } else {
        int length = input.length - in.remaining() - start;
        assertSame(encode(frame), new Slice(input, start, length).copy());
      }
      if (frame instanceof Frame.Call call) {
        // A handler can pass on whatever it was given.
        Headers.method(call.method());
        call.headers().forEach((name, value) -> Headers.with(Map.of(), name, value));
      }
    }
  }

  /** A refusal's words are made printable as they are read, and so do not write back the same. */
  private static void check(Refusal why) {
    assertThat(why.detail().length()).isLessThan(4096);
    assertThat(why.detail().chars().noneMatch(Character::isISOControl)).isTrue();
  }

  private static byte[] encode(Frame frame) {
    Writer out = new Writer();
    frame.write(out);
    return out.toArray();
  }
}
