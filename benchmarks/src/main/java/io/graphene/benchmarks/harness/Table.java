package io.graphene.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A Markdown table. Columns that hold only figures are aligned to the right. */
public final class Table {
  private final List<String> header;
  private final List<List<String>> rows = new ArrayList<>();

  /** Starts a table with these headings. */
  public Table(String... header) {
    this.header = List.of(header);
  }

  /** Adds a row. A {@link Double} is rounded as by {@link #number}. */
  public Table row(Object... cells) {
    if (cells.length != header.size()) {
      throw new IllegalArgumentException(cells.length + " cells under the headings " + header);
    }
    rows.add(Arrays.stream(cells).map(Table::text).toList());
    return this;
  }

  /** Returns whether it has no rows. */
  public boolean isEmpty() {
    return rows.isEmpty();
  }

  /** Returns a figure with three significant digits, or whole from 100 up: 1.23, 45.6, 7,890. */
  public static String number(double value) {
    return Math.abs(value) >= 100
        ? String.format(Locale.ROOT, "%,.0f", value)
        : BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
  }

  /** Returns a ratio, such as 2.50x. */
  public static String ratio(double value) {
    return String.format(Locale.ROOT, value < 10 ? "%.2fx" : "%.1fx", value);
  }

  /** Returns the Markdown, with a final newline. */
  @Override
  public String toString() {
    List<String> rule =
        IntStream.range(0, header.size()).mapToObj(i -> figures(i) ? "---:" : "---").toList();
    return line(header) + line(rule) + rows.stream().map(Table::line).collect(joining());
  }

  private boolean figures(int column) {
    return rows.stream().allMatch(row -> row.get(column).matches("[-\\d.,]*[x%]?"));
  }

  /** Returns a cell as it is printed. */
  public static String text(Object cell) {
    if (cell instanceof Double figure) {
      return number(figure);
    }
    return cell instanceof Integer || cell instanceof Long
        ? String.format(Locale.ROOT, "%,d", ((Number) cell).longValue())
        : cell.toString().replace("|", "\\|");
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
