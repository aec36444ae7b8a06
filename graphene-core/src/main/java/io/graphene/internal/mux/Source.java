package io.graphene.internal.mux;

import io.graphene.internal.wire.Writer;

/** Something with frames to send. Sources take turns at filling records. */
public interface Source {
  /** Returns how much room it needs to write anything worth writing. */
  default int roomNeeded() {
    return 0;
  }

  /** Writes no more than the outbox has room for, and returns whether it wants another turn. */
  boolean fill(Outbox outbox, Writer record);
}
