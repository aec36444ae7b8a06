package io.graphene.instance;

import io.graphene.IncomingRequest;
import io.graphene.Response;

/** Answers calls. It runs on the server's executor, and may block. */
@FunctionalInterface
public interface Handler {
  /**
   * Returns the response. An exception is logged, and the caller learns only {@link
   * Reason#HANDLER_FAILED}; to tell the caller more, return a response with a status.
   */
  Response handle(IncomingRequest request) throws Exception;
}
