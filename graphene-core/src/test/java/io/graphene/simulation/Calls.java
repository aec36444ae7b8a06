package io.graphene.simulation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.wire.Refusal;
import io.graphene.sim.World;
import io.graphene.simulation.Report.Check;
import io.graphene.simulation.Report.Event;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Makes and answers calls, and compares all that is delivered with what was really sent. */
final class Calls {
  /** How late a deadline may be noticed. */
  private static final long GRAIN = MILLISECONDS.toNanos(10);

  private static final int LARGE = 64 * 1024;

  private final Scene scene;
  private final World world;
  private final Map<String, Call> calls = new LinkedHashMap<>();

  /** A client, and what it asks of the service. */
  record Caller(World.Client client, Proposal proposal) {}

  Calls(Scene scene) {
    this.scene = scene;
    this.world = scene.world();
  }

  /** Makes a call of any size, deadline and kind, which its handler may treat in any way. */
  void makeAny(Caller caller) {
    Duration timeout = Duration.ofMillis(scene.pick(List.of(50, 1000, 5000, 30_000, 30_000)));
    Call call = new Call(caller, timeout, scene.oneIn(4), true);
    if (scene.oneIn(25)) {
      caller.client.after(scene.spread(19, 26), () -> call.result.cancel(false));
    }
  }

  /** Makes a call that only the network can fail. */
  CompletableFuture<Response> makePlain(Caller caller) {
    return new Call(caller, Duration.ofSeconds(30), true, false).result;
  }

  /** Runs a call's handler, on an instance that is the service's own. */
  void run(InstanceCall delivered) {
    Call call = calls.get(delivered.method());
    boolean sent = call != null && call.isSameAs(delivered);
    scene.require(Check.AUTHENTIC, sent, "a handler got a request that no member sent");
    if (sent) {
      call.run(delivered);
    } else {
      delivered.respond(Response.of("unknown"));
    }
  }

  boolean haveEnded() {
    return calls.values().stream()
        .allMatch(call -> call.result.isDone() || call.caller.client.isDead());
  }

  /** Checks what can only be known at the end. */
  void conclude() {
    for (Call call : calls.values()) {
      call.require(
          Check.AT_MOST_ONCE, call.runs == 0 || !call.saidNotRun, "ran, and was said not to have");
    }
  }

  private byte[] body() {
    return scene.bytes(scene.oneIn(40) ? scene.spread(17, 18) : scene.spread(0, 12));
  }

  /** One call, which is known by its method. */
  private final class Call {
    final Caller caller;
    final Request request;
    final boolean idempotent;
    final boolean moody;
    final long deadline;
    final CompletableFuture<Response> result;
    final List<Response> answers = new ArrayList<>();
    int runs;
    boolean saidNotRun;

    Call(Caller caller, Duration timeout, boolean idempotent, boolean moody) {
      Request plain = Request.of("call-" + calls.size(), body()).timeout(timeout);
      Request headed = scene.oneIn(3) ? plain.header("tenant", "t" + calls.size()) : plain;
      this.caller = caller;
      this.request = idempotent ? headed.idempotent() : headed;
      this.idempotent = idempotent;
      this.moody = moody;
      this.deadline = world.time.now() + timeout.toNanos();
      calls.put(request.method(), this);
      scene.count(Event.CALLS);
      result = caller.client.start(request);
      var _ = result.whenComplete(this::ended);
    }

    boolean isSameAs(InstanceCall delivered) {
      return Arrays.equals(delivered.body(), request.body())
          && delivered.headers().equals(request.headers())
          && !delivered.isStream()
          && isFrom(world.clientKeys, delivered.peer(), delivered.receipt());
    }

    void run(InstanceCall delivered) {
      runs++;
      require(Check.AT_MOST_ONCE, runs == 1 || idempotent, "ran twice");
      require(Check.AT_MOST_ONCE, world.time.now() - deadline <= 0, "started after its deadline");
      if (runs > 1) {
        scene.count(Event.IDEMPOTENT_REPEATS);
      }
      if (moody && scene.oneIn(30)) {
        delivered.fail(new Refusal(Reason.HANDLER_FAILED, ""), true);
        return;
      }
      Response answer = Response.of(scene.random().nextInt(3), body()).header("run", "" + runs);
      answers.add(answer);
      world.time.after(
          moody && scene.oneIn(4) ? scene.pause() : 0, () -> delivered.respond(answer));
    }

    void require(Check check, boolean holds, String otherwise) {
      scene.require(check, holds, request.method() + " " + otherwise);
    }

    private void ended(Response response, Throwable failure) {
      require(Check.ENDS, world.time.now() - deadline <= GRAIN, "ended after its deadline");
      if (response != null) {
        answered(response);
      } else if (failure instanceof GrapheneException why) {
        // Without a cause, it is a refusal whose reason was garbled.
        boolean fault = why.reason() == Reason.INTERNAL && why.getCause() != null;
        require(Check.RECOVERS, !fault, "hit " + why.getCause());
        saidNotRun = !why.mayHaveRun();
        if (saidNotRun) {
          scene.count(Event.CALLS_THAT_DID_NOT_RUN);
        } else if (why.reason() == Reason.OUTCOME_UNKNOWN) {
          scene.count(Event.UNKNOWN_OUTCOMES);
        }
      } else {
        scene.count(Event.CANCELLATIONS);
      }
    }

    private void answered(Response response) {
      boolean given =
          answers.stream()
              .anyMatch(answer ->
                  answer.status() == response.status()
                      && answer.headers().equals(response.headers())
                      && Arrays.equals(answer.body(), response.body()));
      require(
          Check.AUTHENTIC,
          given && isFrom(world.instanceKeys, response.peer(), response.receipt()),
          "got a response that its handler did not give");
      scene.count(caller.proposal.signed() ? Event.SIGNED_ANSWERS : Event.UNSIGNED_ANSWERS);
      scene.count(caller.client.host == null ? Event.ANSWERS_ON_WIRES : Event.ANSWERS_IN_DATAGRAMS);
      if (Math.max(request.body().length, response.body().length) > LARGE) {
        scene.count(Event.LARGE_ANSWERS);
      }
      if (caller.proposal.suite().isDiverse()) {
        scene.count(Event.DIVERSE_ANSWERS);
      }
    }

    private boolean isFrom(FakeDirectory sender, Peer peer, Optional<Receipt> receipt) {
      return peer.equals(sender.self().record().peer())
          && receipt.isPresent() == caller.proposal.signed()
          && receipt.stream()
              .allMatch(
                  proof -> proof.signer().equals(peer) && proof.method().equals(request.method()));
    }
  }
}
