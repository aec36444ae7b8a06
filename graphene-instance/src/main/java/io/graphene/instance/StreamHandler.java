package io.graphene.instance;

import io.graphene.GrapheneStream;

/** Serves streams. Each has a thread of its own, for as long as it needs. */
@FunctionalInterface
public interface StreamHandler {
  /**
   * Serves one stream, which the server closes when this returns. If it throws, the exception is
   * logged and the stream is reset with {@link io.graphene.Reason#HANDLER_FAILED}. So leave the
   * closing to the server: a {@code try} block would close it cleanly on the way out.
   */
  void handle(GrapheneStream stream) throws Exception;
}
