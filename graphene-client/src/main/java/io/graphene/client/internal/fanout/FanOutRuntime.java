package io.graphene.client.internal.fanout;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.client.FanOut;
import io.graphene.client.FanOut.Outcome;
import io.graphene.client.internal.ClientPlan;
import io.graphene.client.internal.Directories;
import io.graphene.client.internal.Waiting;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.SharedLoops;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link FanOut}: one directory, and one engine for each instance on the shared event loops. */
public final class FanOutRuntime implements FanOut {
  private final ClientPlan plan;
  private final Bounds bounds;
  private final EventLoop loop;
  private volatile @Nullable Step last;
  private boolean closed;

  /** Takes ownership of the plan's directory. */
  public FanOutRuntime(ClientPlan plan, Bounds bounds) {
    if (plan.addresses().size() > MAX_INSTANCES) {
      plan.directory().close();
      throw new IllegalArgumentException(
          "%s instances are past the limit of %s; split the job"
              .formatted(plan.addresses().size(), MAX_INSTANCES));
    }
    this.plan = plan;
    this.bounds = bounds;
    this.loop = SharedLoops.acquire();
    plan.directory().onRevocation(() -> members().forEach(Member::tickNow));
  }

  @Override
  public List<String> instances() {
    return plan.addresses().stream().map(Address::toString).toList();
  }

  @Override
  public List<Outcome> send(List<Request> tasks) {
    return Waiting.result(() -> sendAsync(tasks));
  }

  @Override
  public CompletableFuture<List<Outcome>> sendAsync(List<Request> tasks) {
    List<Request> own = List.copyOf(tasks);
    if (own.size() != plan.addresses().size()) {
      throw new IllegalArgumentException(
          "the count of tasks is %s and that of instances %s; give one task for each instance"
              .formatted(own.size(), plan.addresses().size()));
    }
    Outcome[] gathered = new Outcome[own.size()];
    return run(own::get, outcome -> gathered[outcome.index()] = outcome, () -> List.of(gathered));
  }

  @Override
  public void stream(IntFunction<Request> tasks, Consumer<Outcome> outcomes) {
    Waiting.result(() -> streamAsync(tasks, outcomes));
  }

  @Override
  public CompletableFuture<Void> streamAsync(
      IntFunction<Request> tasks, Consumer<Outcome> outcomes) {
    return run(tasks, outcomes, () -> null);
  }

  @Override
  public synchronized void rekey() {
    checkIdle();
    endSessions();
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      if (last != null) {
        last.stop(wasClosed());
      }
      endSessions();
    }
    CompletableFuture<Void> done =
        CompletableFuture.allOf(
                members().stream().map(Member::gone).toArray(CompletableFuture<?>[]::new))
            .completeOnTimeout(null, 5, SECONDS)
            .thenRun(SharedLoops::release);
    Directories.closeAfter(done, plan.directory());
  }

  private synchronized <T extends @Nullable Object> CompletableFuture<T> run(
      IntFunction<Request> tasks, Consumer<Outcome> outcomes, Supplier<T> value) {
    if (closed) {
      return CompletableFuture.failedFuture(wasClosed());
    }
    checkIdle();
    Step step = new Step(plan, bounds, loop, members(), tasks, outcomes);
    last = step;
    CompletableFuture<T> result = step.start().thenApply(over -> value.get());
    var _ =
        result.whenComplete((finished, failure) -> {
          if (!step.isOver()) {
            step.stop(new GrapheneException(Reason.CANCELLED, "the step was cancelled"));
          }
        });
    return result;
  }

  private void checkIdle() {
    if (last != null && !last.isOver()) {
      throw new IllegalStateException("a step is running; wait for it, or cancel it");
    }
  }

  private List<Member> members() {
    Step step = last;
    return step == null ? List.of() : step.members;
  }

  private void endSessions() {
    GrapheneException why = wasClosed();
    members().forEach(member -> member.close(why));
  }

  private static GrapheneException wasClosed() {
    return new GrapheneException(Reason.CLOSED, "the fan-out was closed");
  }
}
