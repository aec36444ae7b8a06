package io.graphene.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** An input as a list of steps. A mark parts them, since lengths would not survive mutation. */
final class Steps {
  private static final String MARK = "\u00fe\u00ed";
  private static final int MOST = 40;

  private Steps() {}

  static byte[] join(byte[]... steps) {
    return Arrays.stream(steps)
        .map(step -> new String(step, ISO_8859_1))
        .collect(Collectors.joining(MARK))
        .getBytes(ISO_8859_1);
  }

  /** Returns steps of which none is empty. */
  static List<byte[]> split(byte[] input) {
    return Arrays.stream(new String(input, ISO_8859_1).split(MARK, MOST))
        .filter(step -> !step.isEmpty())
        .map(step -> step.getBytes(ISO_8859_1))
        .toList();
  }
}
