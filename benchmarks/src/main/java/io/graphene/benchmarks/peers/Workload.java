package io.graphene.benchmarks.peers;

import io.graphene.ConnectionPolicy;
import java.util.Locale;

/** How a client makes its calls. */
public enum Workload {
  /** Connects, resumes its session, calls and closes. This is the paper's workload. */
  RECONNECT(ConnectionPolicy.RECONNECT),
  /** Connects, makes a full handshake, calls and closes. */
  FIRST(ConnectionPolicy.NEW_SESSION),
  /** Makes one call at a time on a kept connection. */
  OPEN(ConnectionPolicy.KEEP_OPEN),
  /** Keeps 64 calls in flight on a kept connection. */
  PIPELINED(ConnectionPolicy.KEEP_OPEN),
  /** As {@link #OPEN}, with a blocking client and a blocking handler. */
  BLOCKING_OPEN(ConnectionPolicy.KEEP_OPEN),
  /** As {@link #RECONNECT}, with a blocking client and a blocking handler. */
  BLOCKING_RECONNECT(ConnectionPolicy.RECONNECT);

  private final ConnectionPolicy policy;

  Workload(ConnectionPolicy policy) {
    this.policy = policy;
  }

  public ConnectionPolicy policy() {
    return policy;
  }

  public boolean keepsConnection() {
    return policy == ConnectionPolicy.KEEP_OPEN;
  }

  public boolean blocks() {
    return this == BLOCKING_OPEN || this == BLOCKING_RECONNECT;
  }

  public int inFlight() {
    return this == PIPELINED ? 64 : 1;
  }

  /** Returns the handshakes that this many calls need, from a client that has called before. */
  public Handshakes handshakes(long calls) {
    return switch (policy) {
      case NEW_SESSION -> new Handshakes(calls, 0);
      case RECONNECT -> new Handshakes(0, calls);
      case KEEP_OPEN -> new Handshakes(0, 0);
    };
  }

  /** Returns its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
