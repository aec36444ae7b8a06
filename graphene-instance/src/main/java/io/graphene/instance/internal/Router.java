package io.graphene.instance.internal;

import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.instance.AsyncHandler;
import io.graphene.instance.GrapheneServer;
import io.graphene.internal.call.Failures;
import io.graphene.internal.call.Workers;
import io.graphene.internal.engine.Dispatcher;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.log.Text;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.wire.Refusal;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Runs each call's handler on the right thread, and turns whatever it does into one answer. */
final class Router implements Dispatcher, AutoCloseable {
  private static final int THREADS = 200;
  private static final int QUEUE = 10_000;
  private static final ThrottledLog LOG = new ThrottledLog(GrapheneServer.class);

  private final Map<String, Routes.Route> routes;
  private final ExecutorService ownExecutor = Workers.pool("graphene-handler", THREADS, QUEUE);
  private final Executor executor;

  Router(Map<String, Routes.Route> routes, @Nullable Executor executor) {
    this.routes = routes;
    this.executor = executor == null ? ownExecutor : executor;
  }

  @Override
  public void dispatch(InstanceCall call) {
    Routes.Route route = routes.getOrDefault(call.method(), routes.get(GrapheneServer.ANY_METHOD));
    if (route == null || call.isStream()) {
      String missing = "the instance has no handler for " + Text.quoted(call.method());
      call.fail(new Refusal(Reason.UNKNOWN_METHOD, missing), false);
    } else if (!route.blocks()) {
      run(route.handler(), call);
    } else {
      try {
        executor.execute(() -> run(route.handler(), call));
      } catch (RejectedExecutionException e) {
        call.fail(new Refusal(Reason.OVERLOADED, "every handler is busy; try again"), false);
      }
    }
  }

  @Override
  public void close() {
    ownExecutor.shutdown();
  }

  private static void run(AsyncHandler handler, InstanceCall call) {
    if (!call.begin()) {
      return;
    }
    try {
      handler.handle(call).whenComplete((response, failure) -> answer(call, response, failure));
    } catch (Throwable failure) {
      answer(call, null, failure);
    }
  }

  private static void answer(
      InstanceCall call, @Nullable Response response, @Nullable Throwable failure) {
    if (response != null) {
      call.respond(response);
      return;
    }
    // An exception's text is for the operator. It may hold what the caller should not see.
    LOG.log(
        Level.WARN,
        () ->
            "connection %s: the handler for %s %s"
                .formatted(
                    call.connectionId(), call.method(), failure == null ? "gave null" : "failed"),
        failure == null ? null : Failures.unwrap(failure));
    call.fail(
        new Refusal(Reason.HANDLER_FAILED, "the handler failed; see the instance's log"), true);
  }
}
