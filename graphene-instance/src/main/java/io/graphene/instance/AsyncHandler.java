package io.graphene.instance;

import io.graphene.IncomingRequest;
import io.graphene.Response;
import java.util.concurrent.CompletionStage;

/** Answers calls with no change of thread. It runs on an event loop, and must not block. */
@FunctionalInterface
public interface AsyncHandler {
  /** Returns the response to come. A failure is treated as in {@link Handler#handle}. */
  CompletionStage<Response> handle(IncomingRequest request) throws Exception;
}
