package io.graphene.testing;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** What a test has started, which is stopped in the opposite order. */
public class Cleanup implements AutoCloseable {
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  /** Returns the resource, and closes it when this is closed. */
  public final <T extends AutoCloseable> T keep(T resource) {
    started.push(resource);
    return resource;
  }

  /** Closes everything, even past a failure, and then reports each failure. */
  @Override
  public final void close() {
    AssertionError failed = new AssertionError("something did not close");
    for (AutoCloseable next; (next = started.poll()) != null; ) {
      try {
        next.close();
      } catch (Exception | AssertionError e) {
        failed.addSuppressed(e);
      }
    }
    if (failed.getSuppressed().length > 0) {
      throw failed;
    }
  }
}
