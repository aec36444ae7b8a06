package io.graphene.internal.wire;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecsTest {
  @Property(tries = 300, seed = "1")
  void messagesSurviveARoundTripSplitAtAnyByte(@ForAll long seed) {
    Random random = new Random(seed);
    List<Message> messages = messages(random);
    Writer stream = new Writer();
    messages.forEach(message -> stream.raw(message.encode()));
    byte[] bytes = stream.toArray();
    Deframer deframer = new Deframer();
    Iterator<Message> expected = messages.iterator();

    for (int at = 0, count; at < bytes.length; at += count) {
      count = Math.min(bytes.length - at, 1 + random.nextInt(1 << random.nextInt(10)));
      ByteBuffer piece = ByteBuffer.wrap(bytes, at, count);
      for (Message next; (next = deframer.next(piece)) != null; ) {
        assertSame(next, expected.next());
      }
      deframer.trim();
    }

    assertThat(expected).isExhausted();
    assertThat(deframer.midMessage()).isFalse();
  }

  @Test
  void theRoundTripCoversAllSevenMessagesAndEveryFrame() {
    assertThat(messages(new Random(1))).extracting(Message::type).contains(MessageType.values());
    assertThat(frames(new Random(1)).stream().<Class<?>>map(Object::getClass))
        .containsAll(kindsOf(Frame.class).toList());
  }

  @Property(tries = 200, seed = "2")
  void framesSurviveARoundTripAndNoPrefixOfOneReads(@ForAll long seed) {
    for (Frame frame : frames(new Random(seed))) {
      Writer out = new Writer();
      frame.write(out);

      assertSame(new Reader(out.view()).whole(Frame::read), frame);
      Slice prefix = out.view().part(0, Math.floorMod(seed, out.size()));
      assertThat(reasonOf(() -> Frame.read(new Reader(prefix)))).isEqualTo(Reason.MALFORMED);
    }
  }

  @Property(tries = 500, seed = "3")
  void aDamagedMessageIsRefusedWithAReasonOrReadsAsWhatItSays(@ForAll long seed) {
    Random random = new Random(seed);
    for (Message message : messages(random)) {
      byte[] bytes = message.encode();
      bytes[random.nextInt(Math.min(bytes.length, 12))] = (byte) random.nextInt();
      try {
        Message read = Message.decode(Slice.of(bytes));
        // A reason that this version lacks is the one thing that does not read back as itself.
        assertThat(read instanceof Message.ClearErr || Arrays.equals(read.encode(), bytes))
            .isTrue();
      } catch (GrapheneException e) {
        assertThat(e.reason())
            .isIn(
                Reason.MALFORMED,
                Reason.TOO_LARGE,
                Reason.NOT_GRAPHENE,
                Reason.UNSUPPORTED_VERSION);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 00", "127, 7f", "128, 8001", "300, ac02", "72057594037927935, ffffffffffffff7f"})
  void numbersAreLeb128(long value, String hex) {
    assertThat(HexFormat.of().formatHex(new Writer().number(value).toArray())).isEqualTo(hex);
    assertThat(reader(hex).number()).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"8000", "80", "ffffffffffffffff01", "ffffffff0700"})
  void paddedEndlessAndUnbackedLengthsAreRefused(String hex) {
    assertThat(reasonOf(() -> reader(hex).bytes())).isEqualTo(Reason.MALFORMED);
  }

  @ParameterizedTest
  @CsvSource({"b, a", "a, a", "A, b", "' ', b"})
  void headersHaveOneEncoding(String first, String second) {
    Writer out = new Writer().number(2).text(first).text("").text(second).text("");

    assertThat(reasonOf(() -> Headers.read(new Reader(out.view())))).isEqualTo(Reason.MALFORMED);
  }

  @Test
  void methodsAndHeadersPastTheirLimitsAreRefusedWhenTheyAreMade() {
    Request request = Request.of("m", "");

    assertThatThrownBy(() -> Request.of("two words", "")).hasMessageContaining("visible ASCII");
    assertThatThrownBy(() -> request.header("a\nb", "")).hasMessageContaining("\\u000a");
    assertThatThrownBy(() -> request.header("a", "é".repeat(8192))).hasMessageContaining("16384");
  }

  @Test
  void everyReasonHasACodeOfItsOwn() {
    for (Reason reason : Reason.values()) {
      assertThat(new Reader(new Writer().reason(reason).view()).reason()).isEqualTo(reason);
    }
  }

  private static Stream<Class<?>> kindsOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(CodecsTest::kindsOf)
        : Stream.of(type);
  }

  private static Reader reader(String hex) {
    return new Reader(HexFormat.of().parseHex(hex));
  }

  private static void assertSame(Object actual, Object expected) {
    assertThat(actual)
        .hasSameClassAs(expected)
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Arrays.equals(a.copy(), b.copy()), Slice.class)
        .withEqualsForType(Arrays::equals, byte[].class)
        .isEqualTo(expected);
  }

  private static List<Message> messages(Random random) {
    return List.of(
        new Message.Pub(number(random), bytes(random)),
        new Message.Ack(bytes(random)),
        new Message.Recon(new SessionKey(bytes(random, 64)), bytes(random, 16), bytes(random, 16)),
        new Message.Req(random.nextBoolean(), Slice.of(bytes(random))),
        new Message.Res(Slice.of(bytes(random))),
        new Message.Exp(random.nextLong(), pick(random, Health.values())),
        new Message.ClearErr(pick(random, Reason.values())),
        new Message.SealedErr(bytes(random)));
  }

  private static List<Frame> frames(Random random) {
    Slice data = Slice.of(bytes(random));
    Frame.Body body = new Frame.Body(data.length() + number(random) / 2, data);
    Map<String, String> headers = Map.of();
    for (int i = random.nextInt(4); i > 0; i--) {
      headers = Headers.with(headers, "H" + random.nextInt(), "ü" + random.nextInt());
    }
    Refusal why = new Refusal(pick(random, Reason.values()), "because " + random.nextInt());
    return List.of(
        new Frame.Call(number(random), random.nextBoolean(), number(random), "a.b", headers, body),
        new Frame.Reply(number(random), number(random), random.nextInt(1 << 30), headers, body),
        new Frame.Data(number(random), data),
        new Frame.Sign(number(random), number(random), List.of(bytes(random), bytes(random))),
        new Frame.Reset(number(random), random.nextBoolean(), why),
        new Frame.Credit(number(random), random.nextInt(1 << 30)),
        new Frame.End(number(random)),
        new Frame.Ping(),
        new Frame.Pong(number(random)),
        new Frame.Finish(random.nextBoolean()),
        new Frame.Drain(),
        new Frame.Close(number(random), random.nextBoolean(), why),
        new Frame.Renew(data),
        new Frame.Datagram(number(random), data),
        new Frame.Datagram(7, Slice.of(new byte[] {1, 2})),
        new Frame.Rekey());
  }

  private static long number(Random random) {
    return random.nextLong(1L << random.nextInt(57));
  }

  private static byte[] bytes(Random random) {
    return bytes(random, random.nextInt(1 << random.nextInt(12)));
  }

  private static byte[] bytes(Random random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private static <T> T pick(Random random, T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
