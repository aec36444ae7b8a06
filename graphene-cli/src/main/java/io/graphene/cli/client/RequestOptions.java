package io.graphene.cli.client;

import io.graphene.Request;
import io.graphene.internal.log.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The flags that describe a request, all but its body. */
public final class RequestOptions {
  // Also curl's "NAME: VALUE". A colon with no space after it may be part of a name.
  private static final Pattern SEPARATOR = Pattern.compile("=|: ");

  @Option(names = "--method", paramLabel = "METHOD", description = "The method. Default: echo.")
  private String method = "echo";

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "Adds a header. Repeatable.")
  private List<String> headers = new ArrayList<>();

  @Option(
      names = "--idempotent",
      description = "Says that the call is safe to run twice, so it may be resent after a failure.")
  private boolean idempotent;

  /** Does the checks of {@link #request}, before a body is waited for. */
  public void check() {
    var _ = request(new byte[0]);
  }

  /**
   * Returns the request with this body.
   *
   * @throws IllegalArgumentException if the method or a header is not valid
   */
  public Request request(byte[] body) {
    Request request = Request.of(method, body);
    for (String header : headers) {
      String[] parts = SEPARATOR.split(header, 2);
      if (parts.length != 2) {
        throw new IllegalArgumentException(
            Text.quoted(header) + " is not a header; write NAME=VALUE");
      }
      int before = request.headers().size();
      request = request.header(parts[0].strip(), parts[1].strip());
      if (request.headers().size() == before) {
        throw new IllegalArgumentException(
            "the header " + Text.quoted(parts[0]) + " is given twice, but holds one value");
      }
    }
    return idempotent ? request.idempotent() : request;
  }
}
