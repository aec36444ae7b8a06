package io.graphene.client.internal.stream;

import io.graphene.Peer;
import java.util.Map;

/** Who is at a stream's other end, and what the client opened it with. */
public record Opening(Peer peer, String method, Map<String, String> headers) {}
