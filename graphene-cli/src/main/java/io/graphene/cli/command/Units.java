package io.graphene.cli.command;

import io.graphene.internal.log.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes times and sizes as people do. */
public final class Units {
  private static final Pattern AMOUNT =
      Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,9})?) ?([a-z]*) ?");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "", 1L,
          "b", 1L,
          "kb", 1000L,
          "mb", 1_000_000L,
          "gb", 1_000_000_000L,
          "kib", 1L << 10,
          "mib", 1L << 20,
          "gib", 1L << 30);
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Units() {}

  /** Reads a time such as {@code 500ms}, {@code 1.5s} or {@code 1h30m}. Only 0 needs no unit. */
  public static Duration duration(String text) {
    String problem = " is not a time of up to 3650d; write one such as 500ms, 30s, 5m, 1h or 7d";
    return text.strip().equals("0")
        ? Duration.ZERO
        : Duration.ofMillis(sum(text, MILLIS, LONGEST.toMillis(), problem));
  }

  /** Reads a size such as {@code 100}, {@code 500KB} or {@code 1MiB}. */
  public static Size size(String text) {
    String problem = " is not a size of up to 1GiB; write one such as 100, 500KB or 16MiB";
    if (!AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT)).matches()) {
      throw new IllegalArgumentException(Text.quoted(text) + problem);
    }
    return new Size((int) sum(text, BYTES, 1 << 30, problem));
  }

  /** Writes a measured time in milliseconds. */
  public static String millis(long nanos) {
    return String.format(Locale.ROOT, "%.2f ms", nanos / 1e6);
  }

  private static long sum(String text, Map<String, Long> units, long most, String problem) {
    String amounts = text.strip().toLowerCase(Locale.ROOT);
    Matcher amount = AMOUNT.matcher(amounts);
    BigDecimal total = BigDecimal.ZERO;
    int end = 0;
    while (amount.find() && amount.start() == end) {
      Long unit = units.get(amount.group(2));
      if (unit == null) {
        break;
      }
      total = total.add(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit)));
      end = amount.end();
    }
    boolean whole = total.stripTrailingZeros().scale() <= 0;
    if (end == 0
        || end < amounts.length()
        || !whole
        || total.compareTo(BigDecimal.valueOf(most)) > 0) {
      throw new IllegalArgumentException(Text.quoted(text) + problem);
    }
    return total.longValueExact();
  }
}
