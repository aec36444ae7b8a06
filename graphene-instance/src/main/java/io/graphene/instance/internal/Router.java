package io.graphene.instance.internal;

import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.Handler;
import io.graphene.internal.call.ElasticPool;
import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.Dispatcher;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.log.Text;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.wire.Refusal;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Runs each call's handler on the right thread, and turns whatever it does into one answer. */
final class Router implements Dispatcher, AutoCloseable {
  static final Refusal HANDLER_FAILED =
      new Refusal(Reason.HANDLER_FAILED, "the handler failed; see the instance's log");

  private static final int THREADS = 200;
  private static final int QUEUE = 10_000;
  private static final ThrottledLog LOG = new ThrottledLog(GrapheneServer.class);

  private final Map<String, Routes.Route> routes;
  private final ElasticPool ownExecutor = new ElasticPool("graphene-handler", THREADS, QUEUE);
  private final Executor executor;
  private final StreamRouter streams;

  Router(Map<String, Routes.Route> routes, @Nullable Executor executor, StreamRouter streams) {
    this.streams = streams;
    this.routes = routes;
    this.executor = executor == null ? ownExecutor : executor;
  }

  @Override
  public void dispatch(InstanceCall call) {
    Routes.Route route = routes.getOrDefault(call.method(), routes.get(GrapheneServer.ANY_METHOD));
    if (call.isStream()) {
      streams.dispatch(call);
    } else if (route == null) {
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
    ownExecutor.close();
    streams.close();
  }

  StreamRouter streams() {
    return streams;
  }

  private static void run(Handler.Async handler, InstanceCall call) {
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
    logFailure(call, failure);
    call.fail(HANDLER_FAILED, true);
  }

  // An exception's text is for the operator. It may hold what the caller should not see.
  static void logFailure(InstanceCall call, @Nullable Throwable failure) {
    LOG.log(
        Level.WARN,
        () ->
            "connection %s: the handler for %s %s"
                .formatted(
                    call.connectionId(), call.method(), failure == null ? "gave null" : "failed"),
        failure == null ? null : Failures.unwrap(failure));
  }
}
