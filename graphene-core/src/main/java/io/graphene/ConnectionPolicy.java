package io.graphene;

/** What a client does with its connection when no call is in flight. */
public enum ConnectionPolicy {
  /** Keeps it open for the next call. */
  KEEP_OPEN,
  /** Closes it and keeps the session, so that the next call reconnects, as in the paper. */
  RECONNECT,
  /** Closes it and ends the session, so that the next call makes a full handshake. */
  NEW_SESSION
}
