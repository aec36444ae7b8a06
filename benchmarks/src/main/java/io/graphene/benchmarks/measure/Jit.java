package io.graphene.benchmarks.measure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** Watches the compiler, so that code is timed only once it has been compiled. */
final class Jit {
  private static final long STEP_MILLIS = 250;
  private static final int QUIET_STEPS = 3;
  private static final double QUIET_SHARE = 0.04;
  private static final CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();

  private Jit() {}

  /** Returns how long this JVM has spent compiling. */
  static long millis() {
    return COMPILER.getTotalCompilationTime();
  }

  /** Repeats the work in steps until the compiler goes quiet, or the time is up. */
  static void warmUp(long longestMillis, Runnable beforeStep, Runnable work) {
    int quiet = 0;
    for (long left = longestMillis; left > 0 && quiet < QUIET_STEPS; left -= STEP_MILLIS) {
      long compiled = millis();
      beforeStep.run();
      long end = System.nanoTime() + MILLISECONDS.toNanos(Math.min(left, STEP_MILLIS));
      while (System.nanoTime() - end < 0) {
        work.run();
      }
      quiet = millis() - compiled <= QUIET_SHARE * STEP_MILLIS ? quiet + 1 : 0;
    }
  }
}
