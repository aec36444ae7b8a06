package io.graphene.internal.engine;

/** Hands calls to the application. */
public interface Dispatcher {
  /**
   * Takes a call on its connection's thread, without blocking. Right before the handler runs, on
   * whatever thread, {@link InstanceCall#begin} must be asked.
   */
  void dispatch(InstanceCall call);
}
