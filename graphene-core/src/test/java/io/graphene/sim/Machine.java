package io.graphene.sim;

import io.graphene.internal.engine.Driver;

/** One simulated process: a thread, a clock and one alarm, all of which stop when it is killed. */
public abstract class Machine implements Driver {
  private final VirtualTime time;
  private Long due;
  private boolean dead;

  Machine(VirtualTime time) {
    this.time = time;
  }

  /** Hears the alarm. */
  abstract void wake();

  /** Sets the alarm for this time, unless it is set for an earlier one. */
  public final void wakeAt(long at) {
    if (due == null || due - at > 0) {
      due = at;
      after(
          at - now(),
          () -> {
            if (due != null && due == at) {
              due = null;
              wake();
            }
          });
    }
  }

  @Override
  public final long now() {
    return time.now();
  }

  @Override
  public final void execute(Runnable task) {
    after(0, task);
  }

  /** Runs a task later, if the process still lives then. */
  public final void after(long nanos, Runnable task) {
    time.after(
        nanos,
        () -> {
          if (!dead) {
            task.run();
          }
        });
  }

  public final boolean isDead() {
    return dead;
  }

  /** Stops the process with no last word. */
  public void kill() {
    dead = true;
  }
}
