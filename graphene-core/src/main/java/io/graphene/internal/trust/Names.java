package io.graphene.internal.trust;

import io.graphene.internal.log.Text;
import io.graphene.internal.wire.Reader;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The rules for names, and for the patterns that allow them. Names are not case-sensitive. */
public final class Names {
  /** What a caller goes by until it has enrolled. No member can have this name. */
  public static final String NEWCOMER = "(newcomer)";

  /** The start of the names that no token can give. */
  public static final String RESERVED = "graphene/";

  /** The key server's name. */
  public static final String KEY_SERVER = RESERVED + "keys";

  /** The name of the key server's admins. */
  public static final String ADMIN = RESERVED + "admin";

  private static final int MAX_LENGTH = 128;
  private static final Pattern NAME =
      Pattern.compile("[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*");

  private Names() {}

  /**
   * Returns a name as someone typed it, in its one form.
   *
   * @throws IllegalArgumentException if it is not a valid name
   */
  public static String parse(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    if (!isValid(name)) {
      throw new IllegalArgumentException(
          Text.quoted(typed)
              + " is not a name; use up to 128 letters, digits, '.', '_' and '-', in parts that"
              + " start with a letter or digit and are joined by '/', such as prod/orders");
    }
    return name;
  }

  /** Reads a name that must already be in its one form. */
  public static String read(Reader in) {
    String name = in.text();
    if (!isValid(name) && !name.equals(NEWCOMER)) {
      throw Reader.malformed("a name is not valid");
    }
    return name;
  }

  /**
   * Returns the test for one entry of an allow list: a name, {@code prefix/*}, or {@code *}.
   *
   * @throws IllegalArgumentException if it is none of these
   */
  public static Predicate<String> pattern(String typed) {
    String pattern = typed.strip();
    if (pattern.equals("*")) {
      return name -> true;
    }
    if (pattern.endsWith("/*")) {
      String prefix = parse(pattern.substring(0, pattern.length() - 2)) + "/";
      return name -> name.startsWith(prefix);
    }
    return parse(pattern)::equals;
  }

  private static boolean isValid(String name) {
    return name.length() <= MAX_LENGTH && NAME.matcher(name).matches();
  }
}
