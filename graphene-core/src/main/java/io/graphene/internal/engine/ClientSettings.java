package io.graphene.internal.engine;

import io.graphene.ConnectionPolicy;
import io.graphene.EventListener;
import io.graphene.internal.handshake.Proposal;
import java.time.Duration;

/**
 * A client's policy and bounds.
 *
 * @param timeout for requests that have none of their own
 * @param maxBody the largest body that it sends or takes, in bytes
 */
public record ClientSettings(
    Proposal proposal,
    ConnectionPolicy policy,
    Duration timeout,
    int maxBody,
    EventListener events) {
  /** The default for a call's deadline. */
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** Returns the defaults. */
  public static ClientSettings of(Proposal proposal, ConnectionPolicy policy) {
    return new ClientSettings(
        proposal, policy, DEFAULT_TIMEOUT, Limits.DEFAULT_MAX_BODY, EventListener.NONE);
  }
}
