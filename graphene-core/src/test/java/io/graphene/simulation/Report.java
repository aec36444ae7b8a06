package io.graphene.simulation;

import java.util.EnumMap;
import java.util.Map;

/** What one seed found and exercised. It alone crosses from a {@link Variant} to its caller. */
public final class Report {
  /** What must hold in every seed. */
  public enum Check {
    /** No call runs twice unless it is idempotent, none runs late, and "did not run" is true. */
    AT_MOST_ONCE,
    /** No key and nonce seal two different plaintexts. */
    FRESH_NONCES,
    /** All that is delivered came from the peer that it names, unchanged. */
    AUTHENTIC,
    /** Every call ends by its deadline, and every stream ends. */
    ENDS,
    /** Nothing faults or leaks, and calls work again once the adversary has left. */
    RECOVERS
  }

  /** What a run of seeds must have exercised to prove anything. */
  public enum Event {
    CALLS,
    SIGNED_ANSWERS,
    UNSIGNED_ANSWERS,
    ANSWERS_ON_WIRES,
    ANSWERS_IN_DATAGRAMS,
    LARGE_ANSWERS,
    DIVERSE_ANSWERS,
    UNKNOWN_OUTCOMES,
    CALLS_THAT_DID_NOT_RUN,
    IDEMPOTENT_REPEATS,
    CANCELLATIONS,
    CLEAN_STREAMS,
    CUT_STREAMS,
    STREAM_DATAGRAMS,
    HANDSHAKES,
    RENEWALS,
    RECONS,
    SEALINGS,
    DROPS,
    DELAYS,
    REORDERINGS,
    TRUNCATIONS,
    FORGERIES,
    CUTS,
    REPLAYS,
    REPLAYS_TO_ANOTHER_INSTANCE,
    REPLAYED_PUBS_ANSWERED,
    REPLAYED_RECONS_REFUSED,
    STOLEN_RECONS_ACCEPTED,
    TAMPERING_NOTICED,
    IMPOSTORS_REFUSED,
    ADDRESS_CHANGES,
    INSTANCE_CRASHES,
    CLIENT_CRASHES,
    DRAINS
  }

  /** The first breach of each check. */
  public final Map<Check, String> breaches = new EnumMap<>(Check.class);

  public final Map<Event, Long> counts = new EnumMap<>(Event.class);

  /** A hash of when each event came, which two runs of one seed share. */
  public long trace;

  public void count(Event event, long times) {
    counts.merge(event, times, Long::sum);
  }
}
