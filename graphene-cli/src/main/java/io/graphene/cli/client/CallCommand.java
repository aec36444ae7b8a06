package io.graphene.cli.client;

import io.graphene.ConnectionPolicy;
import io.graphene.Response;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Errors;
import io.graphene.cli.command.Failure;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code graphene call}. */
@Command(
    name = "call",
    description = "Sends standard input as one call, and prints the response's body.")
public final class CallCommand extends Action {
  @Parameters(paramLabel = "TARGET", description = ClientOptions.TARGET)
  private @Nullable Target target;

  @Mixin private ClientOptions options = new ClientOptions();

  @Mixin private RequestOptions request = new RequestOptions();

  @Option(
      names = "--receipt",
      paramLabel = "FILE",
      description = "Saves the instance's signed receipt for this request and its response.")
  private @Nullable Path receipt;

  @Override
  protected void run() throws IOException {
    request.check();
    if (receipt != null) {
      checkReceiptCanBeSaved(receipt);
    }
    // Closing an open connection ends the session, so the instance is left with nothing to keep.
    try (GrapheneClient client =
        options
            .builder(required(target, "TARGET"))
            .connectionPolicy(ConnectionPolicy.KEEP_OPEN)
            .build()) {
      byte[] body = options.readBody(terminal().in(), "standard input");
      Response response = client.send(request.request(body));
      terminal().out().writeBytes(response.body());
      if (receipt != null) {
        save(response, receipt);
      }
      if (response.status() != 0) {
        throw new Failure(
            "the call ran, and its handler answered with status " + response.status());
      }
    }
  }

  // Before the call, which may not be repeatable.
  private void checkReceiptCanBeSaved(Path file) {
    if (options.isUnsigned()) {
      throw badUsage("an unsigned call has no receipt; drop --unsigned or --receipt");
    }
    Path folder = file.toAbsolutePath().resolveSibling(".");
    if (Files.isDirectory(file) || !Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new Failure("cannot write " + file + "; give --receipt a file in a writable folder");
    }
  }

  private static void save(Response response, Path file) {
    try {
      Files.write(file, response.receipt().orElseThrow().toJson());
    } catch (IOException e) {
      throw new Failure("the call ran, but its receipt was not saved: " + Errors.describe(e));
    }
  }
}
