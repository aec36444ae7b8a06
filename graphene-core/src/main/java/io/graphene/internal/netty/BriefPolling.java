package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import java.util.function.LongSupplier;

/**
 * Has a busy event loop poll for a moment before it sleeps. On a virtual machine, falling asleep
 * and being woken take more time, and more processor time, than a whole small call.
 *
 * <p>It polls only while about four polls in five find work, offers its core to any other thread
 * between polls, and stops for a while if one takes it for long.
 */
final class BriefPolling extends ForwardingIoHandler {
  /** The longest poll. With one core, what the loop waits for could not run meanwhile. */
  private static final long LIMIT =
      MICROSECONDS.toNanos(
          Integer.getInteger(
              "graphene.pollMicros", Runtime.getRuntime().availableProcessors() > 1 ? 100 : 0));

  private static final int BEST_SCORE = 16;
  private static final int MISS = 4;

  /** How many waits a loop that has stopped polling sleeps through before it tries again. */
  private static final int RETRY = 32;

  /** A thread that keeps the core for this many limits has more than a call's work to do. */
  private static final int CONTENDED = 8;

  /** Each loss of the core is followed by a pause this many times as long. */
  private static final int PAUSE = 50;

  private static final IoHandlerContext NO_WAIT =
      new IoHandlerContext() {
        @Override
        public boolean canBlock() {
          return false;
        }

        @Override
        public long delayNanos(long now) {
          return 0;
        }

        @Override
        public long deadlineNanos() {
          return 0;
        }
      };

  private final long limit;
  private final LongSupplier clock;
  private final Runnable offerCore;
  private int score;
  private int slept;
  private long pausedUntil;

  BriefPolling(IoHandler inner, long limit, LongSupplier clock, Runnable offerCore) {
    super(inner);
    this.limit = limit;
    this.clock = clock;
    this.offerCore = offerCore;
    this.pausedUntil = clock.getAsLong();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Nothing depends on the yield but fairness.
  static IoHandlerFactory around(IoHandlerFactory factory) {
    return LIMIT <= 0
        ? factory
        : executor ->
            new BriefPolling(factory.newHandler(executor), LIMIT, System::nanoTime, Thread::yield);
  }

  @Override
  public int run(IoHandlerContext context) {
    if (!context.canBlock() || (score == 0 && ++slept % RETRY != 0)) {
      return super.run(context);
    }
    long start = clock.getAsLong();
    for (long now = start; now - start < limit && now - pausedUntil >= 0; now = yieldCore()) {
      int handled = super.run(NO_WAIT);
      if (handled > 0 || !context.canBlock()) {
        score = Math.min(score + 1, BEST_SCORE);
        return handled;
      }
    }
    score = Math.max(score - MISS, 0);
    return super.run(context);
  }

  /** Returns the time at which the core came back. */
  private long yieldCore() {
    long before = clock.getAsLong();
    offerCore.run();
    long now = clock.getAsLong();
    // A sleeper is woken ahead of a busy thread, but one that yields waits out its turn.
    if (now - before > CONTENDED * limit) {
      pausedUntil = now + Math.min(PAUSE * (now - before), SECONDS.toNanos(1));
    }
    return now;
  }
}
