package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** One timer on an event loop, set for the earliest time that anyone has asked for. */
final class Alarm {
  private final EventLoop loop;
  private final Runnable task;
  private @Nullable ScheduledFuture<?> timer;
  private long due;

  Alarm(EventLoop loop, Runnable task) {
    this.loop = loop;
    this.task = task;
  }

  void setBy(long time) {
    if (timer != null && due - time <= 0) {
      return;
    }
    cancel();
    due = time;
    timer = loop.schedule(this::ring, time - System.nanoTime(), NANOSECONDS);
  }

  void cancel() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void ring() {
    timer = null;
    task.run();
  }
}
