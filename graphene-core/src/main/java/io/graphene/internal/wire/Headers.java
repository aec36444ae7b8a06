package io.graphene.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.internal.log.Text;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The rules for a call's method and headers, and their one encoding. */
public final class Headers {
  /** The most headers on one message. */
  public static final int MAX_COUNT = 128;

  /** The most bytes in one message's header names and values. */
  public static final int MAX_BYTES = 16 * 1024;

  private static final int MAX_TOKEN = 255;

  private Headers() {}

  /**
   * Returns a method after checking it.
   *
   * @throws IllegalArgumentException if it is not a valid one
   */
  public static String method(String method) {
    if (!isToken(method)) {
      throw new IllegalArgumentException(
          "a method is 1 to 255 visible ASCII characters, not " + Text.quoted(method));
    }
    return method;
  }

  /**
   * Returns headers with one added or replaced.
   *
   * @throws IllegalArgumentException if the name or value is invalid, or a limit is passed
   */
  public static Map<String, String> with(Map<String, String> headers, String name, String value) {
    if (!isToken(name)) {
      throw new IllegalArgumentException(
          "a header's name is 1 to 255 visible ASCII characters, not " + Text.quoted(name));
    }
    // Encoding would put a question mark in its place, and that is what would be signed.
    if (value.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new IllegalArgumentException(
          "the value of the header " + name + " holds half of a character; do not cut a pair");
    }
    SortedMap<String, String> all = new TreeMap<>(headers);
    all.put(name.toLowerCase(Locale.ROOT), value);
    if (!fit(all)) {
      throw new IllegalArgumentException(
          "a message may have " + MAX_COUNT + " headers, of " + MAX_BYTES + " bytes in all");
    }
    return Collections.unmodifiableSortedMap(all);
  }

  /** Writes headers in the order of their names. */
  public static void write(Writer out, Map<String, String> headers) {
    out.number(headers.size());
    if (!headers.isEmpty()) {
      new TreeMap<>(headers).forEach((name, value) -> out.text(name).text(value));
    }
  }

  /** Reads headers. */
  public static Map<String, String> read(Reader in) {
    int count = in.number(MAX_COUNT);
    if (count == 0) {
      return Map.of();
    }
    SortedMap<String, String> all = new TreeMap<>();
    String previous = "";
    for (int i = 0; i < count; i++) {
      String name = readToken(in);
      if (name.compareTo(previous) <= 0 || !name.equals(name.toLowerCase(Locale.ROOT))) {
        throw Reader.malformed("header names must be in lower case, and in order");
      }
      all.put(name, in.text());
      previous = name;
    }
    if (!fit(all)) {
      throw Reader.malformed("headers are past their limit of " + MAX_BYTES + " bytes");
    }
    return Collections.unmodifiableSortedMap(all);
  }

  /** Reads a method or the name of a header. */
  public static String readToken(Reader in) {
    String token = in.text();
    if (!isToken(token)) {
      throw Reader.malformed("a method or header name is not visible ASCII");
    }
    return token;
  }

  private static boolean fit(Map<String, String> headers) {
    long bytes = 0;
    for (Map.Entry<String, String> header : headers.entrySet()) {
      bytes += header.getKey().length() + header.getValue().getBytes(UTF_8).length;
    }
    return headers.size() <= MAX_COUNT && bytes <= MAX_BYTES;
  }

  private static boolean isToken(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) <= ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_TOKEN;
  }
}
