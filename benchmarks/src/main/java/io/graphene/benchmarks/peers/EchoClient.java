package io.graphene.benchmarks.peers;

import java.util.concurrent.CompletableFuture;

/** A client of an {@link EchoServer}, on one event loop. */
public interface EchoClient extends AutoCloseable {
  /** Makes a call. The future completes on the event loop. */
  CompletableFuture<byte[]> call(byte[] body);

  /** Makes a call and waits for it. */
  default byte[] callAndWait(byte[] body) {
    return call(body).join();
  }

  @Override
  void close();
}
