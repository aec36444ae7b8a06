package io.graphene.internal.wire;

/** What an EXP says about its sender. */
public enum Health {
  /** It takes new sessions. */
  READY,
  /** It is shutting down, and still serves the sessions that it has. */
  DRAINING,
  /** It runs, but new sessions should go elsewhere. */
  NOT_READY
}
