package io.graphene.internal.wire;

import static io.graphene.internal.wire.Samples.frames;
import static io.graphene.internal.wire.Samples.messages;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

  @ParameterizedTest
  @ValueSource(strings = {"01ff", "02c080", "02e282", "03eda080", "04efbfbdff"})
  void textThatIsNotUtf8IsRefused(String hex) {
    assertThat(reasonOf(() -> reader(hex).text())).isEqualTo(Reason.MALFORMED);
  }

  @Test
  void aHeaderHoldsAnyWholeCharacterAndNoHalfOfOne() {
    Map<String, String> headers = Headers.with(Map.of(), "a", "\uFFFD\uD83D\uDE00");
    Writer out = new Writer();
    Headers.write(out, headers);

    assertThat(Headers.read(new Reader(out.view()))).isEqualTo(headers);
    assertThatThrownBy(() -> Headers.with(headers, "b", "\uD83D")).hasMessageContaining("half");
  }

  @Test
  void aDatagramPastItsLimitIsRefused() {
    Writer out = new Writer();
    new Frame.Datagram(1, Slice.of(new byte[Frame.Datagram.MAX])).write(out);
    new Frame.Datagram(1, Slice.of(new byte[Frame.Datagram.MAX + 1])).write(out);
    Reader in = new Reader(out.view());

    assertThat(Frame.read(in)).isInstanceOf(Frame.Datagram.class);
    assertThat(reasonOf(() -> Frame.read(in))).isEqualTo(Reason.MALFORMED);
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
}
