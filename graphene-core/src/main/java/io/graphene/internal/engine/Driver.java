package io.graphene.internal.engine;

import java.util.concurrent.Executor;

/** The thread and monotonic clock that an engine runs on. A task never runs inside its caller. */
public interface Driver extends Executor {
  /** Returns the time in nanoseconds. Only differences mean anything. */
  long now();
}
