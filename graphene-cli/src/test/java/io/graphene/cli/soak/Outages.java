package io.graphene.cli.soak;

import io.graphene.Reason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The times at which a fault excuses certain failures. Any other failure is a finding. */
final class Outages {
  /** What was taken away, and the reasons with which a caller may then fail. */
  enum Kind {
    /** A call that could have reached a killed instance, or a stream that it carried. */
    INSTANCE,
    /** A member that the fleet has not met. */
    KEY_SERVER;

    boolean explains(Reason reason) {
      return switch (reason) {
        case OUTCOME_UNKNOWN, CONNECTION_LOST -> this == INSTANCE;
        case KEY_SERVER_UNAVAILABLE, STALE_TRUST -> this == KEY_SERVER;
        default -> false;
      };
    }
  }

  private final List<Outage> outages = new CopyOnWriteArrayList<>();

  /** One outage, which has no end until it is given one. */
  static final class Outage {
    private final Kind kind;
    private final Duration from;
    private volatile Duration until = Duration.ofDays(365);

    private Outage(Kind kind, Duration from) {
      this.kind = kind;
      this.from = from;
    }

    void endAt(Duration time) {
      until = time;
    }
  }

  Outage begin(Kind kind, Duration now) {
    Outage outage = new Outage(kind, now);
    outages.add(outage);
    return outage;
  }

  /** Returns whether an outage of this kind explains a failure of work between these times. */
  boolean excuse(Kind kind, Reason reason, Duration began, Duration failed) {
    return kind.explains(reason)
        && outages.stream()
            .anyMatch(each ->
                each.kind == kind
                    && each.from.compareTo(failed) <= 0
                    && began.compareTo(each.until) <= 0);
  }
}
