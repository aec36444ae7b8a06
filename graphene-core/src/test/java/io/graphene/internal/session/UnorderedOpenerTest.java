package io.graphene.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Slice;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnorderedOpenerTest {
  private static final byte[] NONE = {};
  private static final long SPAN = RecordCipher.RECORDS_PER_KEY;

  private static RecordCipher cipher() {
    return new RecordCipher(SuiteSpec.DEFAULT, new Secret[] {new Secret(new byte[32])});
  }

  @Test
  void itFollowsTheRatchetOutOfOrderAndNoForgeryMovesIt() {
    RecordCipher sealer = cipher();
    Map<Long, Slice> records = new HashMap<>();
    for (long counter = 0; counter <= 2 * SPAN; counter++) {
      Slice sealed = sealer.seal(NONE, Slice.EMPTY);
      if (counter % SPAN == 0) {
        records.put(counter, Slice.of(sealed.copy()));
      }
    }
    UnorderedOpener opener = new UnorderedOpener(cipher());
    Predicate<Long> opens = counter -> opener.open(counter, NONE, records.get(counter)) != null;

    assertThat(opener.open(SPAN, NONE, records.get(0L))).isNull();
    assertThat(Stream.of(2 * SPAN, SPAN, 0L, 2 * SPAN, SPAN, 0L).map(opens::test))
        .containsExactly(false, true, true, true, true, false);
  }
}
