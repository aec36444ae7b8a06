package io.graphene.instance.internal;

import static java.util.Objects.requireNonNull;

import io.graphene.instance.AsyncHandler;
import io.graphene.instance.Handler;
import io.graphene.internal.wire.Headers;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Which handler answers which method, as a builder collects them. */
public final class Routes {
  private final Map<String, Route> calls = new HashMap<>();
  private @Nullable Executor executor;

  /** A handler, in the shape that both kinds share. */
  record Route(AsyncHandler handler, boolean blocks) {}

  /** Adds a handler that runs on the executor. */
  public void addBlocking(String method, Handler handler) {
    requireNonNull(handler);
    add(method, new Route(call -> CompletableFuture.completedFuture(handler.handle(call)), true));
  }

  /** Adds a handler that runs on the event loop. */
  public void addAsync(String method, AsyncHandler handler) {
    add(method, new Route(requireNonNull(handler), false));
  }

  /** Replaces the default executor. */
  public void runOn(Executor executor) {
    this.executor = requireNonNull(executor);
  }

  public boolean isEmpty() {
    return calls.isEmpty();
  }

  /** Returns a dispatcher, which later changes here do not affect. */
  Router router() {
    return new Router(Map.copyOf(calls), executor);
  }

  private void add(String method, Route route) {
    if (calls.putIfAbsent(Headers.method(method), route) != null) {
      throw new IllegalArgumentException("the method " + method + " already has a handler");
    }
  }
}
