package io.graphene.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.log.Text;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Strict JSON for records, with bytes in base64. Every field must be there, once, unless it is
 * marked {@code @JsonSetter(nulls = Nulls.SET)}; no other field may be.
 */
public final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builderWithJackson2Defaults()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .changeDefaultNullHandling(_ -> JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
          .changeDefaultPropertyInclusion(_ ->
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Versioned(int format) {}

  private Json() {}

  /**
   * Reads a value.
   *
   * @param what names the input in an error, such as "the receipt"
   * @throws GrapheneException with {@link Reason#MALFORMED}, quoting none of the input
   */
  public static <T> T read(byte[] json, Class<T> type, String what) {
    try {
      T value = MAPPER.readValue(json, type);
      if (value == null) {
        throw new GrapheneException(Reason.MALFORMED, what + " is not valid");
      }
      return value;
    } catch (JacksonException e) {
      // Jackson's own message quotes the input, which may be a key.
      throw new GrapheneException(Reason.MALFORMED, what + " is not valid" + where(e));
    }
  }

  /**
   * Does what {@link #read} does, for a stored value with the field {@code "format": 1}. It looks
   * at that field first, since a later format may differ in all the others.
   */
  public static <T> T readStored(byte[] json, Class<T> type, String what) {
    int format = read(json, Versioned.class, what).format();
    if (format != 1) {
      throw new GrapheneException(
          Reason.UNSUPPORTED_VERSION,
          what + " has format " + format + ", which needs a newer version of Graphene");
    }
    return read(json, type, what);
  }

  /** Writes a value on one line, in UTF-8. */
  public static byte[] write(Object value) {
    return MAPPER.writeValueAsBytes(value);
  }

  /** Writes a value for a file: indented, in UTF-8, with a final newline. */
  public static byte[] pretty(Object value) {
    return (MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n")
        .getBytes(UTF_8);
  }

  private static String where(JacksonException failure) {
    String field =
        failure.getPath().isEmpty() ? null : failure.getPath().getLast().getPropertyName();
    if (field != null) {
      return ": its field " + Text.quoted(field) + " is missing, unknown or wrong";
    }
    return failure.getLocation() == null
        ? ""
        : " JSON at line " + failure.getLocation().getLineNr();
  }
}
