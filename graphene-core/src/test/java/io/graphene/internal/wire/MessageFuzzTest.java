package io.graphene.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.testing.FuzzTarget;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;

/** The deframer and the seven messages. The first byte says how finely the stream is split. */
class MessageFuzzTest extends FuzzTarget {
  MessageFuzzTest() {
    super(
        2000,
        1,
        Reason.MALFORMED,
        Reason.TOO_LARGE,
        Reason.NOT_GRAPHENE,
        Reason.UNSUPPORTED_VERSION);
  }

  @Override
  protected List<byte[]> examples() {
    List<Message> messages = Samples.messages(new Random(1));
    byte[] last = new Message.Exp(1, Health.READY).encode();
    return messages.stream()
        .map(message -> tagged(3, new Writer().raw(message.encode()).raw(last).toArray()))
        .toList();
  }

  @Override
  protected void take(byte[] input) {
    byte[] stream = rest(input);
    Reading whole = new Reading(stream, stream.length);
    Reading split = new Reading(stream, 1 + choice(input, 256));

    assertThat(split.taken).isEqualTo(whole.taken);
    assertThat(split.refusal == null ? null : split.refusal.reason())
        .isEqualTo(whole.refusal == null ? null : whole.refusal.reason());
    if (whole.refusal != null) {
      throw whole.refusal;
    }
    // Datagrams and renewals bring messages that no deframer has measured.
    Message.decode(Slice.of(stream).part(0, whole.firstLength));
  }

  private static final class Reading {
    int taken;
    int firstLength;
    GrapheneException refusal;

    Reading(byte[] stream, int step) {
      Deframer deframer = new Deframer();
      firstLength = stream.length;
      try {
        for (int at = 0; at < stream.length; at += step) {
          ByteBuffer piece = ByteBuffer.wrap(stream, at, Math.min(step, stream.length - at));
          for (Message next; (next = deframer.next(piece)) != null; ) {
            compare(next, Slice.of(stream).part(taken, piece.position() - taken).copy());
            firstLength = Math.min(firstLength, piece.position());
            taken = piece.position();
          }
          deframer.trim();
        }
        assertThat(deframer.midMessage()).isEqualTo(taken < stream.length);
      } catch (GrapheneException e) {
        refusal = e;
      }
    }

    private static void compare(Message message, byte[] bytes) {
      if (message instanceof Message.Opening opening) {
        assertThat(opening.connectionId()).hasSizeLessThanOrEqualTo(16);
      }
      // A reason that this version lacks is the one thing that does not write back as itself.
      if (!message.equals(new Message.ClearErr(Reason.INTERNAL))) {
        assertSame(message.encode(), bytes);
      }
    }
  }
}
