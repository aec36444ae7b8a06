package io.graphene.internal.call;

import static java.util.Objects.requireNonNull;

import io.graphene.Request;
import io.graphene.internal.wire.Headers;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Request}. With no timeout of its own, it takes the client's. */
public record OutgoingRequest(
    String method,
    Map<String, String> headers,
    byte[] body,
    boolean isIdempotent,
    @Nullable Duration ownTimeout)
    implements Request {
  private static final Duration MAX_TIMEOUT = Duration.ofDays(365);

  /** Returns a request with no headers. */
  public static OutgoingRequest of(String method, byte[] body) {
    return new OutgoingRequest(Headers.method(method), Map.of(), requireNonNull(body), false, null);
  }

  /**
   * Returns a timeout after checking it.
   *
   * @throws IllegalArgumentException unless it is positive and at most a year
   */
  public static Duration checkTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(MAX_TIMEOUT) > 0) {
      throw new IllegalArgumentException(
          "a timeout must be positive and at most 365 days, not " + timeout);
    }
    return timeout;
  }

  @Override
  public Request header(String name, String value) {
    return new OutgoingRequest(
        method, Headers.with(headers, name, value), body, isIdempotent, ownTimeout);
  }

  @Override
  public Request idempotent() {
    return new OutgoingRequest(method, headers, body, true, ownTimeout);
  }

  @Override
  public Request timeout(Duration timeout) {
    return new OutgoingRequest(method, headers, body, isIdempotent, checkTimeout(timeout));
  }

  @Override
  public String toString() {
    return "Request[" + method + ", " + body.length + " bytes]";
  }
}
