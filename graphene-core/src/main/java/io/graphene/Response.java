package io.graphene;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.internal.call.ResponseValue;
import java.util.Map;
import java.util.Optional;

/** The answer to a call. A response is immutable, but its body is not copied. */
public interface Response {
  /** Returns a response with status 0. */
  static Response of(byte[] body) {
    return of(0, body);
  }

  /** Returns a response with status 0 whose body is text, in UTF-8. */
  static Response of(String body) {
    return of(body.getBytes(UTF_8));
  }

  /**
   * Returns a response with a status, whose meaning is the application's own.
   *
   * @throws IllegalArgumentException if the status is negative
   */
  static Response of(int status, byte[] body) {
    return ResponseValue.of(status, body);
  }

  /** Returns a copy with one more header. Names are not case-sensitive. */
  Response header(String name, String value);

  /** Returns the status. By convention 0 means success. */
  int status();

  /** Returns the headers, with names in lower case. */
  Map<String, String> headers();

  /** Returns the body itself, not a copy. */
  byte[] body();

  /** Returns the body read as UTF-8. */
  default String text() {
    return new String(body(), UTF_8);
  }

  /**
   * Returns the instance that answered.
   *
   * @throws IllegalStateException if this response was made here, not received
   */
  Peer peer();

  /** Returns proof that the instance gave this answer to this request, if it was signed. */
  Optional<Receipt> receipt();
}
