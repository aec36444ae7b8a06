package io.graphene.cli.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One measure of one process over the run. The first quarter is for warming up. The measure is flat
 * if its median in the last quarter is within an allowance of its median in the second.
 */
final class Trend {
  static final String HEADING =
      "%-32s %9s %9s %9s %9s".formatted("Measure", "Early", "Late", "Peak", "Allowance");

  private final String name;
  private final double allowance;
  private final List<Sample> samples = new ArrayList<>();

  private record Sample(Duration time, double value) {}

  Trend(String name, double allowance) {
    this.name = name;
    this.allowance = allowance;
  }

  static Duration warmUp(Duration length) {
    return length.dividedBy(4);
  }

  void add(Duration time, double value) {
    samples.add(new Sample(time, value));
  }

  /** Adds its findings and returns its line of the report. */
  String judge(Duration length, Findings findings) {
    double early = median(warmUp(length), length.dividedBy(2));
    double late = median(length.minus(warmUp(length)), length);
    if (Double.isNaN(early) || Double.isNaN(late)) {
      findings.add(name + " was not sampled");
    } else if (late - early > allowance) {
      findings.add("%s grew from %.1f to %.1f".formatted(name, early, late));
    }
    double peak = samples.stream().mapToDouble(Sample::value).max().orElse(Double.NaN);
    return "%-32s %9.1f %9.1f %9.1f %9.1f".formatted(name, early, late, peak, allowance);
  }

  private double median(Duration from, Duration to) {
    double[] values =
        samples.stream()
            .filter(each -> each.time.compareTo(from) >= 0 && each.time.compareTo(to) <= 0)
            .mapToDouble(Sample::value)
            .sorted()
            .toArray();
    return values.length == 0 ? Double.NaN : values[values.length / 2];
  }
}
