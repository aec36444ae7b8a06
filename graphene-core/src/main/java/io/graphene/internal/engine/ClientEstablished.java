package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;

/** A client's connection with keys: its timers, its renewal, and how it ends. */
final class ClientEstablished extends Established {
  /** Silence before a PING, with calls in flight and without. */
  private static final long BUSY_PING = SECONDS.toNanos(2);

  private static final long IDLE_PING = SECONDS.toNanos(10);

  /** How long a PING may go unanswered. */
  private static final long PATIENCE = SECONDS.toNanos(10);

  /** How long an unused connection stays open. Reconnecting is cheap. */
  private static final long UNUSED = SECONDS.toNanos(120);

  /** Calls too few to be worth a second signature and system call. */
  private static final int FEW_CALLS = 16;

  private final ClientConnection connection;
  private final ClientEngine engine;
  private final ClientCalls calls;
  private final ClientRenewal renewal;

  private long lastRun = ClientConnection.Legacy.NOT_TOLD;
  private boolean sessionOver;
  private boolean askedToFinish;
  private boolean pinged;
  private long pingedAt;
  private long usedAt;

  ClientEstablished(ClientConnection connection, Outbox.Keys keys) {
    super(connection, keys.session(), connection.engine.budget, connection.driver.now());
    connection.records.sealWith(keys);
    this.connection = connection;
    this.engine = connection.engine;
    this.calls = new ClientCalls(connection, this);
    this.renewal = new ClientRenewal(connection, this);
    this.usedAt = connection.driver.now();
  }

  /** Returns the session under which the client now sends. */
  ClientSession session() {
    return (ClientSession) outbox.session();
  }

  /** Returns the session under which the instance now sends. */
  ClientSession answeringSession() {
    return (ClientSession) inbox.session();
  }

  /** Makes sure that some record confirms the handshake, even if no call is left to send. */
  void confirm() {
    if (!outbox.hasWork()) {
      outbox.send(new Frame.Ping());
    }
  }

  void sessionIsOver() {
    sessionOver = true;
  }

  boolean take(ClientCall call) {
    if (!calls.take(call)) {
      return false;
    }
    usedAt = call.startedAt;
    ConnectionPolicy policy = engine.settings.policy();
    if (policy != ConnectionPolicy.KEEP_OPEN && !askedToFinish) {
      askedToFinish = true;
      // As a source it follows the call's head. Alone, it would close the connection at once.
      outbox.add((ignored, record) -> {
        new Frame.Finish(policy == ConnectionPolicy.NEW_SESSION).write(record);
        return false;
      });
    }
    return true;
  }

  ClientConnection.Legacy legacy(boolean reconnecting) {
    return new ClientConnection.Legacy(
        calls.unanswered(), lastRun, sessionOver, calls.hasServed(), reconnecting);
  }

  @Override
  public void receive(Message message) {
    if (message instanceof Message.Res res) {
      receiveFrames(connection.records.open(res));
    } else if (message instanceof Message.ClearErr hint && hint.reason() == Reason.DRAINING) {
      engine.detour(connection, isIdle());
      moveAlong();
    } else {
      throw Connection.unexpected(message);
    }
  }

  @Override
  public void receiveFrames(Slice frames) {
    sortFrames(frames);
    moveAlong();
  }

  @Override
  void receiveFrame(Frame frame) {
    switch (frame) {
      case Frame.Reply reply -> calls.receive(reply);
      case Frame.Reset reset -> calls.receive(reset);
      case Frame.Close close -> {
        lastRun = close.lastRun();
        sessionOver = close.endSession();
        boolean clean = close.why().equals(Refusal.NONE);
        connection.end(clean ? Connection.FINISHED : close.why().toException(false), false);
      }
      case Frame.Pong pong -> answeringSession().learnAge(connection.driver.now(), pong.age());
      case Frame.Drain _ -> engine.drain(connection);
      case Frame.Renew renew -> renewal.receive(Message.decode(renew.message()));
      case Frame.Rekey _ -> renewal.finish();
      default -> throw unexpected(frame);
    }
  }

  @Override
  public void flush() {
    // Many calls leave in two halves, so that the instance works on one while we work on the other.
    outbox.flush(connection.driver.now(), Math.max(FEW_CALLS, (calls.size() + 1) / 2), () -> null);
    closeIfRetired();
  }

  @Override
  public void tick(long now) {
    try {
      session().checkStanding(engine.party.directory());
    } catch (GrapheneException e) {
      sessionOver = true;
      throw e;
    }
    if (!isIdle()) {
      usedAt = now;
    } else if (now - usedAt > UNUSED) {
      connection.close(Connection.FINISHED);
      return;
    }
    keepAlive(now);
    renewal.tick(now);
    closeIfRetired();
  }

  @Override
  public void end(GrapheneException why, boolean tellPeer) {
    if (tellPeer) {
      boolean endSession = sessionOver || engine.isRetired(connection);
      outbox.sendLast(new Frame.Close(0, endSession, Refusal.of(why)));
    }
    if (!streams.isEmpty()) {
      streams.failAll(connection.located(why));
    }
    renewal.abandon();
    outbox.close();
  }

  private void moveAlong() {
    engine.pump();
    closeIfRetired();
  }

  private boolean isIdle() {
    return calls.isEmpty() && streams.isEmpty();
  }

  private void closeIfRetired() {
    if (engine.isRetired(connection) && isIdle() && !outbox.hasWork()) {
      connection.close(Connection.FINISHED);
    }
  }

  private void keepAlive(long now) {
    if (pinged && connection.heardAt() - pingedAt < 0) {
      if (now - pingedAt > PATIENCE) {
        throw new GrapheneException(Reason.CONNECTION_LOST, "the instance fell silent");
      }
      return;
    }
    pinged =
        now - connection.heardAt() > (calls.isEmpty() ? IDLE_PING : BUSY_PING)
            || now - outbox.sentAt() > IDLE_PING;
    if (pinged) {
      pingedAt = now;
      outbox.send(new Frame.Ping());
    }
  }
}
