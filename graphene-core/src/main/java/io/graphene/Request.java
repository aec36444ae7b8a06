package io.graphene;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.internal.call.OutgoingRequest;
import java.time.Duration;
import java.util.Map;

/**
 * A call to make. A request is immutable and may be sent any number of times. Its body is not
 * copied, so leave the array alone until the call has ended.
 */
public interface Request {
  /**
   * Returns a request for a method.
   *
   * @throws IllegalArgumentException unless the method is 1 to 255 visible ASCII characters
   */
  static Request of(String method, byte[] body) {
    return OutgoingRequest.of(method, body);
  }

  /** Returns a request whose body is text, in UTF-8. */
  static Request of(String method, String body) {
    return of(method, body.getBytes(UTF_8));
  }

  /** Returns a copy with one more header. Names are not case-sensitive. */
  Request header(String name, String value);

  /** Returns a copy that is safe to run twice, which the client may resend after a failure. */
  Request idempotent();

  /** Returns a copy with its own deadline, counted from when it is sent. */
  Request timeout(Duration timeout);

  /** Returns the method. */
  String method();

  /** Returns the headers, with names in lower case. */
  Map<String, String> headers();

  /** Returns the body itself, not a copy. */
  byte[] body();
}
