package io.graphene.internal.mux;

import io.graphene.Reason;
import io.graphene.internal.log.Text;
import io.graphene.internal.wire.Refusal;
import java.util.concurrent.atomic.AtomicLong;

/** A bound on the bytes that a client or instance buffers. It is safe for many threads. */
public final class Budget {
  private final long limit;
  private final AtomicLong used = new AtomicLong();

  /** Creates a budget of this many bytes. */
  public Budget(long limit) {
    this.limit = limit;
  }

  /** Returns a quarter of the heap, up to 1 GiB. */
  public static long defaultLimit() {
    return Math.min(Runtime.getRuntime().maxMemory() / 4, 1L << 30);
  }

  /** Takes bytes if they fit, or if nothing else is held, so that any lone call can run. */
  public boolean tryTake(long bytes) {
    long before = used.getAndAdd(bytes);
    if (before == 0 || before + bytes <= limit) {
      return true;
    }
    give(bytes);
    return false;
  }

  /** Returns whether bytes would fit now. */
  public boolean hasRoom(long bytes) {
    return used.get() + bytes <= limit;
  }

  /** Takes bytes that are only nice to have, if that leaves half of the budget free. */
  boolean trySpare(long bytes) {
    return used.get() + bytes <= limit / 2 && tryTake(bytes);
  }

  /** Counts bytes that already exist. */
  public void take(long bytes) {
    used.addAndGet(bytes);
  }

  /** Gives bytes back. */
  public void give(long bytes) {
    used.addAndGet(-bytes);
  }

  /** Returns the bytes held. */
  public long used() {
    return used.get();
  }

  /** Returns the refusal for work that does not fit. */
  public Refusal exhausted() {
    return new Refusal(
        Reason.OVERLOADED, "buffers are at their limit of " + Text.size(limit) + "; try again");
  }
}
