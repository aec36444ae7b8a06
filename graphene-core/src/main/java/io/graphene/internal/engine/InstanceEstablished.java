package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.Ranges;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import org.jspecify.annotations.Nullable;

/** An instance's authenticated connection: its keys, its timers, and how it ends. */
final class InstanceEstablished extends Established {
  /** How long a client that is sending may go without hearing anything. */
  private static final long REASSURE = SECONDS.toNanos(3);

  private final InstanceConnection connection;
  private final InstanceEngine engine;
  private final InstanceCalls calls;

  // The session in the table. While a renewal crosses, the inbox is ahead and the outbox behind.
  private InstanceSession session;
  private Renewal renewal = Renewal.Idle.NONE;
  private Frame.@Nullable Finish finish;
  private boolean endSession;
  private boolean toldToDrain;
  private long sweptAt;

  private sealed interface Renewal {
    enum Idle implements Renewal {
      NONE,
      ANSWERING
    }

    record Acknowledged(InstanceSession.Unconfirmed next) implements Renewal {}

    record Confirming(InstanceSession.Unconfirmed next) implements Renewal {}
  }

  InstanceEstablished(
      InstanceConnection connection, InstanceSession session, Ranges numbersUsed, long sentAt) {
    super(connection, session, connection.engine.budget, sentAt);
    this.connection = connection;
    this.engine = connection.engine;
    this.calls = new InstanceCalls(connection, this, numbersUsed);
    this.session = session;
    this.sweptAt = connection.driver.now();
  }

  InstanceSession session() {
    return session;
  }

  @Override
  public void receive(Message message) {
    if (!(message instanceof Message.Req req)) {
      throw Connection.unexpected(message);
    }
    receiveFrames(connection.records.open(req));
  }

  @Override
  public void receiveFrames(Slice frames) {
    if (renewal instanceof Renewal.Confirming confirming) {
      adopt(confirming.next());
    }
    sortFrames(frames);
  }

  @Override
  void receiveFrame(Frame frame) {
    switch (frame) {
      case Frame.Call call -> calls.receive(call);
      case Frame.Reset reset -> calls.cancel(reset.number(), reset.why());
      case Frame.Ping _ -> pong();
      case Frame.Finish wish -> {
        finish = wish;
        connection.link.requestFlush();
      }
      case Frame.Close close -> {
        endSession = close.endSession();
        connection.end(close.why().toException(false), false);
      }
      case Frame.Renew renew when renewal == Renewal.Idle.NONE ->
          startRenewal(Message.decode(renew.message()));
      case Frame.Rekey _ when renewal instanceof Renewal.Acknowledged ack -> {
        connection.records.openWith(ack.next().keys().fromClient());
        inbox.rekey(ack.next().session());
        renewal = new Renewal.Confirming(ack.next());
      }
      default -> throw unexpected(frame);
    }
  }

  @Override
  public void flush() {
    if (outbox.flush(connection.driver.now(), Integer.MAX_VALUE, this::closeIfFinished)) {
      connection.end(Connection.FINISHED, false);
    } else {
      calls.resume();
    }
  }

  @Override
  public void tick(long now) {
    checkSession(now);
    boolean stuck = outbox.hasWork() && !connection.link.isWritable();
    if (now - connection.heardAt() > Limits.CLIENT_SILENCE
        || (stuck && now - outbox.sentAt() > Limits.CLIENT_SILENCE)) {
      throw new GrapheneException(
          Reason.CONNECTION_LOST, "the client fell silent or stopped reading");
    }
    // A client's PING can be stuck behind its own upload on a slow link.
    if (connection.heardAt() - outbox.sentAt() > REASSURE && !stuck) {
      pong();
    }
    calls.expire(now);
    if (now - sweptAt > Limits.CLIENT_SILENCE) {
      sweptAt = now;
      Refusal why = new Refusal(Reason.DEADLINE_EXCEEDED, "the request's body stopped arriving");
      inbox.stalled().forEach(number -> calls.cancel(number, why));
    }
    if (calls.isEmpty() && !session.isLeased(now)) {
      session.rest();
      if (holdsNothing()) {
        connection.become(
            new InstanceResting(connection, session, calls.numbersUsed, outbox.sentAt()));
      }
    }
  }

  /** Ends the connection if its session is over, and asks the client to move during a drain. */
  void checkSession(long now) {
    endSession = true;
    engine.checkStanding(session, now);
    endSession = false;
    if (engine.sessions.isDraining() && !toldToDrain) {
      toldToDrain = true;
      outbox.send(new Frame.Drain());
    }
  }

  /** Tells the client the session's age. */
  void pong() {
    outbox.send(new Frame.Pong(outbox.session().ageAt(connection.driver.now())));
  }

  @Override
  public void end(GrapheneException why, boolean tellPeer) {
    boolean forget = endSession || why.reason() == Reason.DRAINING;
    engine.sessions.release(session, connection, forget);
    if (tellPeer) {
      outbox.sendLast(new Frame.Close(session.lastRun(), forget, Refusal.of(why)));
    }
    calls.abandonAll(why);
    streams.failAll(why);
    outbox.close();
    if (renewal instanceof Renewal.Acknowledged acknowledged) {
      acknowledged.next().erase();
    } else if (renewal instanceof Renewal.Confirming confirming) {
      confirming.next().keys().fromInstance().close();
      confirming.next().session().erase();
    }
  }

  /** Over datagrams, the window may still count a body that has not been acknowledged. */
  private boolean holdsNothing() {
    return connection.records.keepsOrder()
        && streams.isEmpty()
        && !outbox.hasWork()
        && renewal == Renewal.Idle.NONE
        && finish == null
        && !toldToDrain
        && !calls.hasParked();
  }

  private @Nullable Frame closeIfFinished() {
    // During a drain the client closes instead, since only its word can end the lease early.
    if (finish == null || toldToDrain || !calls.isEmpty() || !streams.isEmpty()) {
      return null;
    }
    // A call that was overtaken would be left below the last one run, with its outcome unknown.
    if (!connection.records.isCaughtUp()) {
      return null;
    }
    endSession = finish.endSession();
    return new Frame.Close(session.lastRun(), endSession, Refusal.NONE);
  }

  private void startRenewal(Message message) {
    // The last renewal is over only when its REKEY has left.
    if (!(message instanceof Message.Pub pub) || !outbox.session().equals(session)) {
      throw Connection.unexpected(message);
    }
    renewal = Renewal.Idle.ANSWERING;
    connection.await(
        engine.responder.answer(pub, session.agreement()),
        this::answerRenewal,
        connection::close,
        Responder.Answer::discard);
  }

  private void answerRenewal(Responder.Answer answer) {
    outbox.send(new Frame.Renew(Slice.of(answer.message().encode())));
    if (answer instanceof Responder.Refused refused) {
      engine.settings.events().handshake(refused.why().reason());
      renewal = Renewal.Idle.NONE;
      if (!ClientRenewal.isWorthRetrying(refused.why())) {
        endSession = true;
        throw refused.why();
      }
    } else {
      Agreement agreement = ((Responder.Accepted) answer).agreement();
      renewal =
          new Renewal.Acknowledged(
              InstanceSession.Unconfirmed.of(agreement, connection.driver.now()));
    }
  }

  private void adopt(InstanceSession.Unconfirmed next) {
    if (!engine.sessions.renew(session, next.session(), connection)) {
      throw new GrapheneException(Reason.CLOSED, "a newer connection took the session");
    }
    session = next.session();
    renewal = Renewal.Idle.NONE;
    outbox.rekey(new Outbox.Keys(session, next.keys().fromInstance(), false));
    engine.settings.events().handshake(null);
  }
}
