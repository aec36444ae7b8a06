package io.graphene.client.internal.directory;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns single questions into few requests. Those for one key share an answer, and those that
 * arrive while requests are in flight leave together. It is safe for many threads.
 */
final class Lookups<K, V> {
  /** The most keys that may wait for an answer. */
  static final int MAX_PENDING = 8192;

  // A key that was just missed waits this long and is asked for again, so repeating it costs the
  // server little, and yet one that enrols meanwhile is never refused.
  private static final Duration MISS_PAUSE = Duration.ofMillis(250);
  private static final Duration DEADLINE = Duration.ofSeconds(8);

  private final Function<List<K>, CompletableFuture<Map<K, V>>> fetch;
  private final Map<K, CompletableFuture<Optional<V>>> pending = new HashMap<>();
  private final Queue<K> queue = new ArrayDeque<>();
  private final Cache<K, Boolean> missed =
      Caffeine.newBuilder().maximumSize(MAX_PENDING).expireAfterWrite(MISS_PAUSE).build();
  private int freeSlots;

  /** Allows this many requests in flight. A key that the fetch leaves out does not exist. */
  Lookups(int inFlight, Function<List<K>, CompletableFuture<Map<K, V>>> fetch) {
    this.freeSlots = inFlight;
    this.fetch = fetch;
  }

  synchronized CompletableFuture<Optional<V>> find(K key) {
    CompletableFuture<Optional<V>> answer = pending.get(key);
    if (answer == null) {
      if (pending.size() >= MAX_PENDING) {
        return failedFuture(
            new GrapheneException(Reason.OVERLOADED, "too many keys are being looked up"));
      }
      Executor when =
          missed.getIfPresent(key) == null
              ? Background.WORK
              : Background.after(MISS_PAUSE.toNanos());
      when.execute(() -> enqueue(key));
      answer = new CompletableFuture<Optional<V>>().orTimeout(DEADLINE.toMillis(), MILLISECONDS);
      pending.put(key, answer);
    }
    return answer.exceptionally(Lookups::explain);
  }

  private void enqueue(K key) {
    synchronized (this) {
      queue.add(key);
    }
    send();
  }

  private void send() {
    List<K> batch = new ArrayList<>();
    synchronized (this) {
      if (freeSlots == 0 || queue.isEmpty()) {
        return;
      }
      freeSlots--;
      while (batch.size() < Call.MAX_BATCH && !queue.isEmpty()) {
        batch.add(queue.remove());
      }
    }
    var _ =
        completedFuture(batch)
            .thenCompose(fetch)
            .whenCompleteAsync((found, failure) -> finish(batch, found, failure), Background.WORK);
  }

  private void finish(List<K> batch, Map<K, V> found, @Nullable Throwable failure) {
    for (K key : batch) {
      CompletableFuture<Optional<V>> answer;
      synchronized (this) {
        answer = requireNonNull(pending.remove(key));
        if (failure == null && !found.containsKey(key)) {
          missed.put(key, true);
        }
      }
      if (failure == null) {
        answer.complete(Optional.ofNullable(found.get(key)));
      } else {
        answer.completeExceptionally(failure);
      }
    }
    synchronized (this) {
      freeSlots++;
    }
    send();
  }

  private static <T> Optional<T> explain(Throwable failure) {
    throw Failures.unwrap(failure) instanceof TimeoutException
        ? new GrapheneException(
            Reason.KEY_SERVER_UNAVAILABLE,
            "the key server did not answer; check that it is running")
        : Failures.typed(failure);
  }
}
