package io.graphene.internal.log;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A log for events that a peer can cause at will. It writes at most 20 lines in 10 seconds, says
 * how many it left out, and escapes the text. Give each kind of event its own, so that a flood of
 * one hides no other.
 */
public final class ThrottledLog {
  private static final int LINES = 20;
  private static final long PERIOD = SECONDS.toNanos(10);

  private final Logger logger;
  private final LongSupplier clock;
  private long periodStart;
  private int written;
  private long skipped;

  /** Creates a log under a class's name. */
  public ThrottledLog(Class<?> owner) {
    this(LoggerFactory.getLogger(owner), System::nanoTime);
  }

  ThrottledLog(Logger logger, LongSupplier clock) {
    this.logger = logger;
    this.clock = clock;
    this.periodStart = clock.getAsLong();
  }

  /** Writes one line, unless the limit has been reached. */
  public void log(Level level, Supplier<String> line) {
    log(level, line, null);
  }

  /** Writes one line and a stack trace, unless the limit has been reached. */
  public synchronized void log(Level level, Supplier<String> line, @Nullable Throwable trace) {
    if (!logger.isEnabledForLevel(level)) {
      return;
    }
    long now = clock.getAsLong();
    if (now - periodStart >= PERIOD) {
      periodStart = now;
      written = 0;
    }
    if (written == LINES) {
      skipped++;
      return;
    }
    written++;
    String note = skipped == 0 ? "" : " (and " + skipped + " earlier lines left out)";
    skipped = 0;
    logger
        .atLevel(level)
        .setCause(trace == null ? null : escaped(trace, 0))
        .log("{}{}", Text.printable(line.get()), note);
  }

  // An exception's message often quotes its input, so it needs the same care as the line.
  private static Throwable escaped(Throwable trace, int depth) {
    Throwable cause = trace.getCause();
    Throwable copy =
        new Throwable(
            Text.printable(trace.toString()),
            cause == null || depth == 8 ? null : escaped(cause, depth + 1));
    copy.setStackTrace(trace.getStackTrace());
    return copy;
  }
}
