package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.mux.Link;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.Ranges;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.session.SessionTable;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.event.Level;

/** An instance's connection, from its first message until it is authenticated. */
public final class InstanceConnection extends Connection implements InstanceSession.Holder {
  private static final ThrottledLog REFUSALS = new ThrottledLog(InstanceConnection.class);
  private static final ThrottledLog STRANGERS = new ThrottledLog(InstanceConnection.class);
  private static final ThrottledLog ROUTINE = new ThrottledLog(InstanceConnection.class);

  final InstanceEngine engine;
  private boolean answered;

  InstanceConnection(InstanceEngine engine, Driver driver, Link link) {
    super(driver, link, MessageType.RES);
    this.engine = engine;
  }

  /** Returns whether the client has proved who it is. */
  public boolean isAuthenticated() {
    return state() instanceof InstanceEstablished || state() instanceof InstanceResting;
  }

  @Override
  public void superseded() {
    driver.execute(
        () -> close(new GrapheneException(Reason.CLOSED, "a newer connection took the session")));
  }

  @Override
  void receiveFirst(Message message) {
    if (!(message instanceof Message.Opening opening)) {
      throw unexpected(message);
    }
    nameAfter(opening);
    if (opening instanceof Message.Recon recon) {
      reconnect(recon);
    } else {
      become(new Answering((Message.Pub) opening));
    }
  }

  @Override
  Executor workers() {
    return engine.workers;
  }

  @Override
  void ended(GrapheneException why, boolean tellPeer) {
    if (!hasHeard()) {
      // A bare TCP probe is no news.
      link.abort();
      return;
    }
    if (tellPeer && !answered) {
      send(new Message.ClearErr(why.reason()));
    }
    link.close();
    engine.settings.events().connectionEnded(why.reason());
    report(why);
  }

  private void report(GrapheneException why) {
    Supplier<String> line =
        () ->
            "connection %s from %s ended: %s: %s"
                .formatted(
                    id().isEmpty() ? "-" : id(), link.remote(), why.reason(), why.getMessage());
    switch (why.reason()) {
      case CLOSED, DRAINING, SESSION_EXPIRED, CONNECTION_LOST -> ROUTINE.log(Level.DEBUG, line);
      case NOT_GRAPHENE, MALFORMED, TOO_LARGE -> STRANGERS.log(Level.INFO, line);
      default -> REFUSALS.log(Level.WARN, line);
    }
  }

  private void answer(Message message) {
    answered = true;
    send(message);
  }

  private void reconnect(Message.Recon recon) {
    if (recon.key().isProbe()) {
      answer(engine.expired());
      close(FINISHED);
      return;
    }
    SessionTable.Resumed resumed = engine.sessions.resume(recon, this, driver.now());
    engine.settings.events().reconnection(resumed != null);
    if (resumed == null) {
      answer(engine.expired());
      throw new GrapheneException(Reason.SESSION_EXPIRED, "the session is unknown or over");
    }
    answer(resumed.ack());
    useKeys(resumed.session(), resumed.keys());
    records.openEarlyWith(resumed.earlyKey());
    establish(resumed.session());
  }

  private void useKeys(InstanceSession session, ConnectionKeys keys) {
    records.sealWith(new Outbox.Keys(session, keys.fromInstance(), false));
    records.openWith(keys.fromClient());
  }

  private InstanceEstablished establish(InstanceSession session) {
    InstanceEstablished established =
        new InstanceEstablished(this, session, new Ranges(), driver.now());
    become(established);
    // A revocation overrides the lease, so nothing is read before this check.
    established.checkSession(driver.now());
    return established;
  }

  private GrapheneException full() {
    return new GrapheneException(
        Reason.OVERLOADED,
        "sessions are at their limit of " + engine.settings.maxSessions() + "; try again");
  }

  /** A PUB is with the workers. */
  private final class Answering implements State {
    Answering(Message.Pub pub) {
      if (engine.sessions.isDraining() || !engine.sessions.hasRoom(driver.now())) {
        GrapheneException why =
            engine.sessions.isDraining()
                ? new GrapheneException(Reason.DRAINING, "the instance is shutting down")
                : full();
        engine.settings.events().handshake(why.reason());
        throw why;
      }
      await(
          engine.answer(pub),
          this::sendAnswer,
          InstanceConnection.this::close,
          Responder.Answer::discard);
    }

    private void sendAnswer(Responder.Answer result) {
      answer(result.message());
      if (result instanceof Responder.Refused refused) {
        throw refused.why();
      }
      Agreement agreement = ((Responder.Accepted) result).agreement();
      become(new Confirming(InstanceSession.Unconfirmed.of(agreement, driver.now())));
    }

    @Override
    public void receive(Message message) {
      throw unexpected(message);
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {
      engine.settings.events().handshake(why.reason());
    }
  }

  /** The ACK has left. A PUB can be replayed, so there is no session until a record opens. */
  private final class Confirming implements State {
    private final InstanceSession session;

    Confirming(InstanceSession.Unconfirmed pending) {
      session = pending.session();
      useKeys(session, pending.keys());
    }

    @Override
    public void receive(Message message) {
      if (!(message instanceof Message.Req req) || req.early()) {
        throw unexpected(message);
      }
      receiveFrames(records.open(req));
    }

    @Override
    public void receiveFrames(Slice frames) {
      if (!engine.sessions.add(session, InstanceConnection.this, driver.now())) {
        throw full();
      }
      engine.settings.events().handshake(null);
      establish(session).receiveFrames(frames);
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {
      if (tellPeer) {
        // The client's first call may be on its way; this says that it did not run.
        new Outbox(link, records, InstanceConnection.this::offload, session, driver.now())
            .sendLast(new Frame.Close(0, true, Refusal.of(why)));
      }
      session.erase();
      engine.settings.events().handshake(why.reason());
    }
  }
}
