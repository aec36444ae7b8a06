package io.graphene.internal.call;

import static java.util.Objects.requireNonNull;

import io.graphene.Peer;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.internal.wire.Headers;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link Response}. One that was received also has a sender, and a receipt if it was signed. */
public record ResponseValue(
    int status,
    Map<String, String> headers,
    byte[] body,
    @Nullable Peer sender,
    @Nullable Receipt proof)
    implements Response {

  /** Returns a response to send. */
  public static ResponseValue of(int status, byte[] body) {
    if (status < 0) {
      throw new IllegalArgumentException("a status cannot be negative: " + status);
    }
    return new ResponseValue(status, Map.of(), requireNonNull(body), null, null);
  }

  @Override
  public Response header(String name, String value) {
    return new ResponseValue(status, Headers.with(headers, name, value), body, null, null);
  }

  @Override
  public Peer peer() {
    if (sender == null) {
      throw new IllegalStateException("this response was made here, not received");
    }
    return sender;
  }

  @Override
  public Optional<Receipt> receipt() {
    return Optional.ofNullable(proof);
  }

  @Override
  public String toString() {
    return "Response[status " + status + ", " + body.length + " bytes]";
  }
}
