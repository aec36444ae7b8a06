package io.graphene.internal.netty;

import io.graphene.internal.engine.Driver;
import io.netty.channel.EventLoop;
import java.util.concurrent.RejectedExecutionException;

/** An event loop as a {@link Driver}. */
public class LoopDriver implements Driver {
  private final EventLoop loop;

  LoopDriver(EventLoop loop) {
    this.loop = loop;
  }

  /** Returns the loop itself. */
  public final EventLoop loop() {
    return loop;
  }

  @Override
  public final long now() {
    return System.nanoTime();
  }

  @Override
  public final void execute(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException stopped) {
      // The loop stops only after its connections have ended, so the task has nobody left to serve.
    }
  }
}
