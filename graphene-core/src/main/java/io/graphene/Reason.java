package io.graphene;

/** Why something failed. Each reason has a stable number, which is what travels between peers. */
public enum Reason {
  /** The client, server or stream was closed on purpose. */
  CLOSED(0),
  /** Bytes that break the protocol. */
  MALFORMED(1),
  /** A record or reconnection that failed authentication: altered, replayed or forged. */
  TAMPERED(2),
  /** The peer speaks another version of the protocol. */
  UNSUPPORTED_VERSION(3),
  /** The address belongs to a service other than the one named. */
  WRONG_SERVER(4),
  /** A key that is neither registered nor pinned. */
  UNKNOWN_KEY(5),
  /** A revoked key. */
  REVOKED(6),
  /** The caller's name is not on the instance's allow list, or may not do what it asked. */
  NOT_ALLOWED(7),
  /** The instance does not accept the suite. */
  UNSUPPORTED_SUITE(8),
  /** The client asked for unsigned calls, which the instance does not permit. */
  SIGNING_REQUIRED(9),
  /** The two clocks differ by more than five minutes. */
  CLOCK_SKEW(10),
  /** A signature that does not verify, or a signed claim that is false. */
  BAD_SIGNATURE(11),
  /** A key had to be looked up, and no key server answered. */
  KEY_SERVER_UNAVAILABLE(12),
  /** The list of revocations is older than the staleness limit. */
  STALE_TRUST(13),
  /** The instance is shutting down. */
  DRAINING(14),
  /** A bound on handshakes, sessions, calls or buffered bytes was reached. */
  OVERLOADED(15),
  /** A body or message past its limit. */
  TOO_LARGE(16),
  /** The instance has no handler for the method. */
  UNKNOWN_METHOD(17),
  /** The handler threw an exception. */
  HANDLER_FAILED(18),
  /** The call's deadline passed. */
  DEADLINE_EXCEEDED(19),
  /** The caller cancelled the call, or one end reset the stream. */
  CANCELLED(20),
  /** The session is unknown or over. */
  SESSION_EXPIRED(21),
  /** The connection was cut, or the peer fell silent. */
  CONNECTION_LOST(22),
  /** Nothing could be reached at the address, or behind it. */
  UNREACHABLE(23),
  /** Something else, such as HTTP or TLS, answers at the address. */
  NOT_GRAPHENE(24),
  /** No service of that name is registered or pinned. */
  UNKNOWN_NAME(25),
  /** The call was sent and its answer was lost. It ran once or not at all. */
  OUTCOME_UNKNOWN(26),
  /** A join token that is wrong, spent or expired. */
  BAD_TOKEN(27),
  /** A file, key or setting that cannot be used. */
  BAD_CONFIGURATION(28),
  /** A fault in Graphene itself, or a reason that this version does not know. */
  INTERNAL(29);

  private final int code;

  Reason(int code) {
    this.code = code;
  }

  /** Returns the number that stands for this reason on the wire. */
  public int code() {
    return code;
  }
}
