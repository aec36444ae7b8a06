package io.graphene.internal.mux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RangesTest {
  @Test
  void itAgreesWithABitSet() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Ranges ranges = new Ranges();
      BitSet bits = new BitSet();
      for (int i = 0; i < 20; i++) {
        int start = random.nextInt(60);
        int end = start + random.nextInt(6);
        ranges.add(start, end);
        bits.set(start, end);
        int probe = random.nextInt(70);

        assertThat(ranges.contains(probe)).isEqualTo(bits.get(probe));
        assertThat(ranges.nextAbsent(probe)).isEqualTo(bits.nextClearBit(probe));
        assertThat(ranges.lastAbsent(probe)).isEqualTo(bits.previousClearBit(probe));
        assertThat(bits.stream().filter(bit -> !bits.get(bit + 1)).count())
            .isEqualTo(ranges.runs());
      }
    }
  }
}
