package io.graphene.internal.receipt;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyDigestTest {
  private static final int CHUNK = BodyDigest.CHUNK;

  @Property(tries = 40, seed = "9")
  void theDigestIsTheSameHoweverTheWorkIsShared(@ForAll long seed, @ForAll boolean paper) {
    Random random = new Random(seed);
    SuiteSpec suite = paper ? SuiteSpec.PAPER : SuiteSpec.DEFAULT;
    byte[] whole = new byte[Math.max(0, random.nextInt(24) * CHUNK + random.nextInt(3) - 1)];
    random.nextBytes(whole);
    List<Executor> helpers =
        List.of(
            Runnable::run,
            task -> new Thread(task).start(),
            neverRuns -> {},
            task -> {
              throw new RejectedExecutionException();
            });

    for (Executor helper : helpers) {
      // The bytes arrive piece by piece, so hashing any too soon gives a wrong digest.
      byte[] body = new byte[whole.length];
      BodyDigest digest = new BodyDigest(suite, body, helper, 3);
      for (int at = 0, count; at < body.length; at += count) {
        count = Math.min(body.length - at, 1 + random.nextInt(2 * CHUNK));
        System.arraycopy(whole, at, body, at, count);
        digest.advance(at + count);
      }
      assertThat(digest.finish(0)).isEqualTo(byDefinition(suite, whole));
    }
    assertThat(BodyDigest.ofWhole(suite, whole, false).finish(0))
        .isEqualTo(byDefinition(suite, whole));
  }

  @ParameterizedTest
  @CsvSource({"-1, 0", "0, 3"})
  void onlyALargeBodyWakesHelpers(int offset, int woken) {
    List<Runnable> tasks = new ArrayList<>();
    byte[] body = new byte[BodyDigest.PARALLEL_FROM + offset];

    new BodyDigest(SuiteSpec.DEFAULT, body, tasks::add, 3).advance(body.length);

    assertThat(tasks).hasSize(woken);
  }

  @ParameterizedTest
  @CsvSource({"1, 2, false, 1", "1, 2, true, 0", "0, 1, true, 0", "7, 8, true, 6", "2, 8, true, 2"})
  void aPeerOnThisHostKeepsACoreFromTheHelpers(int threads, int cores, boolean local, int helpers) {
    assertThat(BodyDigest.helpers(threads, cores, local)).isEqualTo(helpers);
  }

  private static byte[] byDefinition(SuiteSpec suite, byte[] body) {
    Writer input = new Writer().text("graphene body").number(body.length);
    for (int at = 0; at < body.length; at += 65_536) {
      Slice chunk = new Slice(body, at, Math.min(65_536, body.length - at));
      input.raw(Arrays.copyOf(suite.layers().get(0).chunkHash().digest(chunk), 32));
    }
    return Arrays.copyOf(Hash.BLAKE2B.digest(input.view()), 32);
  }
}
