package io.graphene.internal.handshake;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.time.Duration;

/**
 * What an instance tells each client about its session.
 *
 * @param route leads a RECON back to this process; never 0
 * @param maxBody the largest request body that it takes, in bytes
 */
public record Terms(long route, Duration lifetime, int maxBody) {
  /** The shortest life of a session, which leaves time to renew it. */
  public static final Duration MIN_LIFETIME = Duration.ofSeconds(5);

  /** Returns terms with a new random route. */
  public static Terms withNewRoute(Duration lifetime, int maxBody) {
    return new Terms(new Reader(Secret.randomBytes(Long.BYTES)).u64() | 1, lifetime, maxBody);
  }

  static Terms read(Reader in) {
    Terms terms =
        new Terms(
            in.u64(),
            Duration.ofMillis(in.number((int) Delegation.MAX_LIFETIME.toMillis())),
            in.number(Integer.MAX_VALUE));
    if (terms.route == 0 || terms.lifetime.compareTo(MIN_LIFETIME) < 0) {
      throw Reader.malformed("a session has no route, or too short a life");
    }
    return terms;
  }

  Writer write(Writer out) {
    return out.u64(route).number(lifetime.toMillis()).number(maxBody);
  }
}
