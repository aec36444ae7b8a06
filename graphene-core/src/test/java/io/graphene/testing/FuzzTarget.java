package io.graphene.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.wire.Writer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Something that takes bytes from outside. {@code bin/fuzz} drives it with Jazzer. An ordinary test
 * run gives it its examples, its corpus, and seeded damage to both.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class FuzzTarget {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final int quickRuns;
  private final long allowance;
  private final Set<Reason> refusals;

  /**
   * Creates a target.
   *
   * @param quickRuns how many damaged inputs an ordinary test run tries
   * @param mebibytes what one input may allocate on its thread, beside a thousand times its size
   * @param refusals the only reasons with which {@link #take} may throw
   */
  protected FuzzTarget(int quickRuns, int mebibytes, Reason... refusals) {
    this.quickRuns = quickRuns;
    this.allowance = (long) mebibytes << 20;
    this.refusals = Set.of(refusals);
  }

  /** Returns inputs that must not be refused. */
  protected abstract List<byte[]> examples() throws Exception;

  /** Returns more inputs to start from, which may be refused. */
  protected List<byte[]> nearMisses() {
    return List.of();
  }

  /** Feeds one input, which is never empty, to the code under test, and asserts what must hold. */
  protected abstract void take(byte[] input) throws Exception;

  /** Returns an input whose first byte chooses what the rest is. */
  protected static byte[] tagged(int choice, byte[] rest) {
    return new Writer().u8(choice).raw(rest).toArray();
  }

  protected static int choice(byte[] input, int choices) {
    return (input[0] & 0xff) % choices;
  }

  protected static byte[] rest(byte[] input) {
    return Arrays.copyOfRange(input, 1, input.length);
  }

  /** Compares bytes in a way that costs a fuzzer nothing while they are equal. */
  protected static void assertSame(byte[] actual, byte[] expected) {
    if (!Arrays.equals(actual, expected)) {
      assertThat(HexFormat.of().formatHex(actual)).isEqualTo(HexFormat.of().formatHex(expected));
    }
  }

  @Test
  final void takesItsExamplesAndSurvivesDamageToThem() throws Exception {
    for (byte[] example : examples()) {
      take(example);
    }
    List<byte[]> seeds = seeds();
    List<byte[]> inputs = new ArrayList<>(seeds);
    Random random = new Random(1);
    for (int i = 0; i < quickRuns; i++) {
      inputs.add(damage(seeds.get(random.nextInt(seeds.size())), random));
    }
    for (byte[] input : inputs) {
      try {
        check(input);
      } catch (Exception | AssertionError e) {
        throw new AssertionError("on " + Base64.getEncoder().encodeToString(input), e);
      }
    }
  }

  @EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
  @MethodSource("seeds")
  @FuzzTest
  final void fuzz(byte[] input) throws Exception {
    // Jazzer reports every other connection as a finding. Servers under test connect between
    // inputs.
    var _ =
        BugDetectors.allowNetworkConnections(
            (host, port) -> host.equals("127.0.0.1") || host.equals("localhost"));
    check(input);
  }

  /** Returns the examples, and the corpus: a resource with one input in base64 on each line. */
  final List<byte[]> seeds() throws Exception {
    List<byte[]> seeds = new ArrayList<>(examples());
    seeds.addAll(nearMisses());
    corpus().lines().map(Base64.getDecoder()::decode).forEach(seeds::add);
    return seeds;
  }

  private String corpus() throws IOException {
    String name = "/corpus/" + getClass().getSimpleName().replace("FuzzTest", ".txt");
    try (InputStream in = getClass().getResourceAsStream(name)) {
      return in == null ? "" : new String(in.readAllBytes(), UTF_8);
    }
  }

  private void check(byte[] input) throws Exception {
    long limit = allowance + 1000L * input.length;
    // The first run down any path also pays for loading its classes.
    if (input.length > 0 && allocatedBy(input) > limit) {
      assertThat(allocatedBy(input)).as("bytes allocated").isLessThanOrEqualTo(limit);
    }
  }

  private long allocatedBy(byte[] input) throws Exception {
    PrintStream usual = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    try {
      System.setErr(new PrintStream(log, true, UTF_8));
      take(input.clone());
    } catch (GrapheneException e) {
      if (!refusals.contains(e.reason())) {
        throw new AssertionError("refused with " + e.reason(), e);
      }
    } finally {
      System.setErr(usual);
    }
    // A connection that hits an unforeseen exception only ends, and says so in the log.
    if (log.toString(UTF_8).contains("hit a fault")) {
      throw new AssertionError(log.toString(UTF_8));
    }
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }

  private static byte[] damage(byte[] seed, Random random) {
    byte[] bytes = seed.clone();
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(4)) {
      case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      case 1 -> bytes[at] = (byte) random.nextInt();
      case 2 -> bytes = Arrays.copyOf(bytes, at);
      default -> {
        // Repeats a stretch, or leaves one out.
        byte[] tail = Arrays.copyOfRange(bytes, random.nextInt(bytes.length), bytes.length);
        bytes = new Writer().raw(Arrays.copyOf(bytes, at)).raw(tail).toArray();
      }
    }
    return bytes;
  }
}
