package io.graphene;

import java.util.Map;

/** What a received call, a stream and a flow all say of themselves. */
public interface Envelope {
  /** Returns the party at the other end. */
  Peer peer();

  /** Returns the method that the client named. */
  String method();

  /** Returns the headers that the client gave, with names in lower case. */
  Map<String, String> headers();
}
