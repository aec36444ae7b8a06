package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.handshake.Terms;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Link;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.SessionTable;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** What all of an instance's connections share. It is safe for many threads. */
public final class InstanceEngine {
  private static final int PUB_OVERHEAD = 1024;

  final InstanceSettings settings;
  final KeyDirectory directory;
  final Dispatcher dispatcher;
  final Responder responder;
  final Executor workers;
  final SessionTable sessions;
  final Budget budget;

  // A PUB that waits for a worker or a lookup is held even if its connection has gone.
  private final Budget pubs = new Budget(Limits.STRANGERS_BYTES);
  private final long route;
  private volatile BooleanSupplier ready = () -> true;

  /** Creates an instance with a new route and no sessions. */
  public InstanceEngine(Party party, InstanceSettings settings, Dispatcher dispatcher) {
    Terms terms = Terms.withNewRoute(settings.lifetime(), settings.maxBody());
    this.settings = settings;
    this.directory = party.directory();
    this.dispatcher = dispatcher;
    this.workers = party.workers();
    this.responder = new Responder(party, settings.admission(), terms);
    this.sessions = new SessionTable(settings.maxSessions());
    this.budget = new Budget(settings.maxBuffered());
    this.route = terms.route();
  }

  /** Starts a connection that a client has opened. */
  public InstanceConnection accept(Driver driver, Link link) {
    return new InstanceConnection(this, driver, link);
  }

  /** Sets a quick test of whether new sessions should come here. Only probes are told. */
  public void readyWhen(BooleanSupplier test) {
    ready = test;
  }

  /** Returns what a probe is told. */
  public Health health() {
    if (sessions.isDraining()) {
      return Health.DRAINING;
    }
    try {
      directory.checkStanding(directory.self().record().id());
      return ready.getAsBoolean() ? Health.READY : Health.NOT_READY;
    } catch (GrapheneException e) {
      return Health.NOT_READY;
    }
  }

  /** Refuses new sessions. At their next tick, connections ask their clients to move. */
  public void drain() {
    sessions.drain();
  }

  /** Returns whether stopping now would cut no call short and break no lease. */
  public boolean isQuiet(long now) {
    return budget.used() == 0 && sessions.isQuiet(now);
  }

  /** Returns the route, which is random for each process. */
  public long route() {
    return route;
  }

  /** Returns the sessions. */
  public SessionTable sessions() {
    return sessions;
  }

  /** Returns the bytes held for calls and streams. */
  public long bufferedBytes() {
    return budget.used();
  }

  /** Starts answering a PUB for a new session, unless too many are being answered. */
  CompletableFuture<Responder.Answer> answer(Message.Pub pub) {
    int cost = PUB_OVERHEAD + pub.noise().length;
    if (!pubs.tryTake(cost)) {
      return CompletableFuture.failedFuture(
          new GrapheneException(Reason.OVERLOADED, "too many handshakes are being answered"));
    }
    return responder.answer(pub, null).whenComplete((answer, failure) -> pubs.give(cost));
  }

  Message.Exp expired() {
    return new Message.Exp(route, health());
  }

  /** Throws if a session may no longer be used. */
  void checkStanding(InstanceSession session, long now) {
    session.checkStanding(directory);
    settings.admission().checkName(session.peer(), session.agreement().proposal());
    if (session.timeLeft(now) <= 0) {
      throw new GrapheneException(Reason.SESSION_EXPIRED, "the session ended without renewal");
    }
  }
}
