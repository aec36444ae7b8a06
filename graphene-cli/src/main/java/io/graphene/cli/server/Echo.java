package io.graphene.cli.server;

import static io.graphene.instance.GrapheneServer.ANY_METHOD;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.files.Disk;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The handlers of {@code instance --echo}. */
final class Echo {
  private Echo() {}

  /** Echoes every method. Given a folder, it stores each request's receipt there first. */
  static void serve(GrapheneServer.Builder builder, @Nullable Path receipts) {
    builder.handleStream(ANY_METHOD, stream -> stream.input().transferTo(stream.output()));
    if (receipts == null) {
      builder.handleAsync(ANY_METHOD, request -> completedFuture(Response.of(request.body())));
      return;
    }
    checkWritable(receipts);
    builder.handle(
        ANY_METHOD,
        request -> {
          request.receipt().ifPresent(receipt -> store(receipt, receipts));
          return Response.of(request.body());
        });
  }

  private static void store(Receipt receipt, Path folder) {
    Disk.replace(folder.resolve(receipt.id() + ".json"), receipt.toJson());
  }

  // At the start, so that the first caller is not the one to find out.
  private static void checkWritable(Path folder) {
    Path trial = folder.resolve(".trial");
    Disk.cache(trial, new byte[0]);
    Disk.delete(trial);
  }
}
