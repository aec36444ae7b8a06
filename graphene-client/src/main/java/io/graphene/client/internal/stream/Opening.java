package io.graphene.client.internal.stream;

import io.graphene.Envelope;
import io.graphene.Peer;
import java.util.Map;

/** Who is at a stream's other end, and what the client opened it with. */
public record Opening(Peer peer, String method, Map<String, String> headers) {
  /** A face of a stream, whose envelope is its opening. */
  interface Holder extends Envelope {
    Opening opening();

    @Override
    default Peer peer() {
      return opening().peer;
    }

    @Override
    default String method() {
      return opening().method;
    }

    @Override
    default Map<String, String> headers() {
      return opening().headers;
    }
  }
}
