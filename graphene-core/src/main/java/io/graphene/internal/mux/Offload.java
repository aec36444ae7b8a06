package io.graphene.internal.mux;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps slow work off a connection's thread, which other connections share. */
public interface Offload {
  /**
   * Does the work elsewhere, then goes on with its result on that thread, if the connection lives.
   */
  <T> void run(Supplier<T> work, Consumer<T> next);
}
