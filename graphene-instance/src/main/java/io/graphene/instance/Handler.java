package io.graphene.instance;

import io.graphene.DatagramFlow;
import io.graphene.GrapheneStream;
import io.graphene.IncomingRequest;
import io.graphene.Reason;
import io.graphene.Response;
import java.util.concurrent.CompletionStage;

/** Answers calls. It runs on the server's executor, and may block. */
@FunctionalInterface
public interface Handler {
  /**
   * Returns the response. An exception is logged, and the caller learns only {@link
   * Reason#HANDLER_FAILED}; to tell the caller more, return a response with a status.
   */
  Response handle(IncomingRequest request) throws Exception;

  /** Answers calls with no change of thread. It runs on an event loop, and must not block. */
  @FunctionalInterface
  interface Async {
    /** Returns the response to come. A failure is treated as in {@link Handler#handle}. */
    CompletionStage<Response> handle(IncomingRequest request) throws Exception;
  }

  /** Serves streams. Each has a thread of its own, for as long as it needs. */
  @FunctionalInterface
  interface OfStreams {
    /**
     * Serves one stream, which the server closes when this returns. If it throws, the exception is
     * logged and the stream is reset with {@link io.graphene.Reason#HANDLER_FAILED}. So leave the
     * closing to the server: a {@code try} block would close it cleanly on the way out.
     */
    void handle(GrapheneStream stream) throws Exception;
  }

  /** Takes unreliable datagrams, on an event loop. It must not block. */
  @FunctionalInterface
  interface OfDatagrams {
    /** Takes one datagram of a flow. If it throws, the exception is logged and the flow fails. */
    void receive(DatagramFlow flow, byte[] datagram) throws Exception;
  }
}
