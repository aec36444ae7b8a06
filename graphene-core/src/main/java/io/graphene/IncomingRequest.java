package io.graphene;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A call as its handler sees it: authenticated, whole and, if signed, verified. */
public interface IncomingRequest extends Envelope {
  /** Returns the body itself, not a copy. */
  byte[] body();

  /** Returns the body read as UTF-8. */
  default String text() {
    return new String(body(), UTF_8);
  }

  /** Returns proof that the caller sent this request, if it was signed. */
  Optional<Receipt> receipt();

  /** Returns the time until the caller's deadline, or zero once that has passed. */
  Duration timeLeft();

  /**
   * Returns a stage that completes if the caller stops waiting: it cancelled, its deadline passed,
   * or its connection ended. Handlers are never interrupted. Actions on this stage run on an event
   * loop and must not block.
   */
  CompletionStage<Void> cancellation();
}
