package io.graphene.internal.engine;

import io.graphene.EventListener;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.mux.Budget;
import java.time.Duration;

/**
 * An instance's policy and bounds.
 *
 * @param maxBuffered bytes of requests, responses and stream windows, over all connections
 */
public record InstanceSettings(
    Admission admission,
    Duration lifetime,
    int maxBody,
    int maxSessions,
    long maxBuffered,
    EventListener events) {
  /** The default for the most sessions. */
  public static final int DEFAULT_MAX_SESSIONS = 250_000;

  /** Returns the default bounds. */
  public static InstanceSettings of(Admission admission) {
    return new InstanceSettings(
        admission,
        Delegation.MAX_LIFETIME,
        Limits.DEFAULT_MAX_BODY,
        DEFAULT_MAX_SESSIONS,
        Budget.defaultLimit(),
        EventListener.NONE);
  }
}
