package io.graphene.internal.log;

/** Makes text from outside safe to print. */
public final class Text {
  private static final int LIMIT = 500;

  private Text() {}

  /** Escapes whatever could start a new line or steer a terminal, and cuts long text short. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder();
    text.codePoints().limit(LIMIT).forEach(c -> append(out, c));
    return text.codePointCount(0, text.length()) > LIMIT ? out + "..." : out.toString();
  }

  /** Returns printable text in quotes, for a message about it. */
  public static String quoted(String text) {
    return "'" + printable(text) + "'";
  }

  /** Writes a byte count as people read it, without rounding. */
  public static String size(long bytes) {
    int mebibyte = 1 << 20;
    return bytes > 0 && bytes % mebibyte == 0 ? bytes / mebibyte + " MiB" : bytes + " bytes";
  }

  private static void append(StringBuilder out, int c) {
    switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          out.append(String.format("\\u%04x", c));
      default -> out.appendCodePoint(c);
    }
  }
}
