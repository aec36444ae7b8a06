package io.graphene.cli.client;

import io.graphene.Request;
import io.graphene.internal.log.Text;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that describe a request, all but its body. */
public final class RequestOptions {
  @Option(names = "--method", paramLabel = "METHOD", description = "The method. Default: echo.")
  private String method = "echo";

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "Adds a header. Repeatable.")
  private List<String> headers = new ArrayList<>();

  @Option(
      names = "--idempotent",
      description = "Says that the call is safe to run twice, so it may be resent after a failure.")
  private boolean idempotent;

  /**
   * Returns the request with this body.
   *
   * @throws IllegalArgumentException if the method or a header is not valid
   */
  public Request request(byte[] body) {
    Request request = Request.of(method, body);
    for (String header : headers) {
      String[] parts = header.split("[=:]", 2);
      if (parts.length != 2) {
        throw new IllegalArgumentException(
            Text.quoted(header) + " is not a header; write NAME=VALUE");
      }
      request = request.header(parts[0].strip(), parts[1].strip());
    }
    return idempotent ? request.idempotent() : request;
  }
}
