package io.graphene.internal.receipt;

import io.graphene.internal.call.Workers;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a body in chunks while it travels, once for each layer of a suite. For a large body, other
 * cores hash while the owner's thread seals or opens records. The owner never blocks on them: it
 * hashes whatever they have not, so the digest is the same however the work is shared.
 */
public final class BodyDigest {
  /** The size of a chunk. */
  public static final int CHUNK = 64 * 1024;

  /** Below this size, waking another thread costs more than it saves. */
  static final int PARALLEL_FROM = 6 * CHUNK;

  /** How many hashes the owner leaves to the helpers, which bounds its last piece of work. */
  private static final int LEAD = 16;

  /** About the time that Blake2b takes for one chunk. */
  private static final long SPIN = 150_000;

  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int THREADS = Integer.getInteger("graphene.hashThreads", CORES - 1);

  private final List<SuiteSpec.Layer> layers;
  private final byte[] body;
  private final Executor helpers;
  private final int maxHelpers;

  // One hash for each chunk and layer, in that order. They are claimed one by one, up to `ready`.
  private final AtomicReferenceArray<byte @Nullable []> hashes;
  private final AtomicInteger claimed = new AtomicInteger();
  private final AtomicInteger helping = new AtomicInteger();
  private volatile int ready;

  /**
   * Starts on a body whose bytes need not be there yet.
   *
   * @param peerIsLocal whether the other end is on this host, and so needs one of its cores
   */
  public BodyDigest(SuiteSpec suite, byte[] body, boolean peerIsLocal) {
    this(suite, body, task -> Pool.HELPERS.execute(task), helpers(THREADS, CORES, peerIsLocal));
  }

  BodyDigest(SuiteSpec suite, byte[] body, Executor helpers, int threads) {
    this.layers = suite.layers();
    this.body = body;
    this.helpers = helpers;
    this.maxHelpers = body.length < PARALLEL_FROM ? 0 : Math.min(threads, LEAD / 2);
    this.hashes = new AtomicReferenceArray<>(hashesWithin(body.length));
  }

  /** Starts on a body that is all there, so that helpers can run ahead of its sending. */
  public static BodyDigest ofWhole(SuiteSpec suite, byte[] body, boolean peerIsLocal) {
    BodyDigest digest = new BodyDigest(suite, body, peerIsLocal);
    digest.offer(digest.hashes.length());
    return digest;
  }

  /** A helper with no core of its own only takes time from the two ends. */
  static int helpers(int threads, int cores, boolean peerIsLocal) {
    return peerIsLocal ? Math.min(threads, Math.max(0, cores - 2)) : threads;
  }

  /** Says that the body's first bytes, up to this count, have been sent or received. */
  public void advance(int bytes) {
    int reached = hashesWithin(bytes);
    offer(reached);
    hashUpTo(() -> maxHelpers > 0 ? reached - LEAD : reached);
  }

  /** Returns the whole body's digest under one layer. */
  public byte[] finish(int layer) {
    offer(hashes.length());
    hashUpTo(hashes::length);
    Writer input = Writer.labelled("graphene body").number(body.length);
    for (int i = layer; i < hashes.length(); i += layers.size()) {
      input.raw(collect(i));
    }
    return layers.get(layer).hash().shortDigest(input.view());
  }

  /** Returns a claimed hash. Its helper is about to finish it, unless that has lost its core. */
  private byte[] collect(int index) {
    byte[] hash = hashes.get(index);
    if (hash == null) {
      long start = System.nanoTime();
      while ((hash = hashes.get(index)) == null && System.nanoTime() - start < SPIN) {
        Thread.onSpinWait();
      }
    }
    return hash == null ? hash(index) : hash;
  }

  private int hashesWithin(int bytes) {
    int chunks = bytes / CHUNK + (bytes == body.length && bytes % CHUNK > 0 ? 1 : 0);
    return chunks * layers.size();
  }

  private void offer(int count) {
    ready = Math.max(ready, count);
    while (helping.get() < Math.min(maxHelpers, ready - claimed.get())) {
      helping.incrementAndGet();
      try {
        helpers.execute(this::help);
      } catch (RejectedExecutionException everyCoreIsBusy) {
        // It still counts as helping, so that this body asks no more.
      }
    }
  }

  private void help() {
    hashUpTo(() -> ready);
    helping.decrementAndGet();
  }

  private void hashUpTo(IntSupplier limit) {
    for (int next; (next = claimed.get()) < limit.getAsInt(); ) {
      if (claimed.compareAndSet(next, next + 1)) {
        hashes.set(next, hash(next));
      }
    }
  }

  private byte[] hash(int index) {
    int start = index / layers.size() * CHUNK;
    Slice chunk = new Slice(body, start, Math.min(CHUNK, body.length - start));
    return layers.get(index % layers.size()).chunkHash().shortDigest(chunk);
  }

  private static final class Pool {
    static final Executor HELPERS = Workers.pool("graphene-hash", THREADS, THREADS);
  }
}
