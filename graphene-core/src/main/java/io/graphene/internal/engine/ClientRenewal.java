package io.graphene.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;

/** Replaces the session of a connection that outlives it, by a handshake inside its records. */
final class ClientRenewal {
  private static final long PAUSE = SECONDS.toNanos(2);

  private final ClientConnection connection;
  private final ClientEngine engine;
  private final ClientEstablished established;
  private Stage stage;

  private sealed interface Stage {}

  private record Idle(long notBefore) implements Stage {}

  private record Working() implements Stage {}

  private record AwaitingAck(Initiator initiator) implements Stage {}

  private record AwaitingRekey(ClientSession next, RecordCipher opener) implements Stage {}

  ClientRenewal(ClientConnection connection, ClientEstablished established) {
    this.connection = connection;
    this.engine = connection.engine;
    this.established = established;
    this.stage = new Idle(connection.driver.now());
  }

  /** Returns whether a failure says nothing against either party, and may pass by itself. */
  static boolean isWorthRetrying(GrapheneException why) {
    return switch (why.reason()) {
      case OVERLOADED, KEY_SERVER_UNAVAILABLE, WRONG_SERVER, CLOCK_SKEW -> true;
      default -> false;
    };
  }

  void tick(long now) {
    ClientSession session = established.session();
    if (established.answeringSession().timeLeft(now) <= 0) {
      established.sessionIsOver();
      throw new GrapheneException(Reason.SESSION_EXPIRED, "the session ended without renewal");
    }
    if (stage instanceof Idle idle
        && now - idle.notBefore >= 0
        && engine.needsRenewal(session, now)) {
      stage = new Working();
      connection.await(
          Initiator.start(engine.party, engine.settings.proposal(), session.agreement()),
          this::sendPub,
          this::failed,
          Initiator::erase);
    }
  }

  void receive(Message answer) {
    if (!(stage instanceof AwaitingAck awaiting)) {
      throw Connection.unexpected(answer);
    }
    long arrivedAt = connection.driver.now();
    stage = new Working();
    connection.await(
        awaiting.initiator.finish(answer),
        agreement -> switchOver(new ClientSession(agreement, arrivedAt)),
        this::failed,
        Agreement::erase);
  }

  /** Takes the instance's REKEY. */
  void finish() {
    if (!(stage instanceof AwaitingRekey awaiting)) {
      throw Established.unexpected(new Frame.Rekey());
    }
    connection.records.openWith(awaiting.opener);
    established.inbox.rekey(awaiting.next);
    stage = new Idle(connection.driver.now());
  }

  void abandon() {
    if (stage instanceof AwaitingAck awaiting) {
      awaiting.initiator.erase();
    } else if (stage instanceof AwaitingRekey awaiting) {
      awaiting.opener.close();
    }
  }

  private void sendPub(Initiator initiator) {
    stage = new AwaitingAck(initiator);
    established.outbox.send(new Frame.Renew(Slice.of(initiator.pub().encode())));
  }

  private void switchOver(ClientSession next) {
    ConnectionKeys keys = next.firstKeys();
    // The outbox writes no call between now and the REKEY, so the numbers join up.
    next.succeed(established.session());
    established.outbox.rekey(new Outbox.Keys(next, keys.fromClient(), false));
    stage = new AwaitingRekey(next, keys.fromInstance());
    engine.settings.events().handshake(null);
    engine.adopt(connection, next);
  }

  private void failed(GrapheneException why) {
    engine.settings.events().handshake(why.reason());
    if (!isWorthRetrying(why)) {
      established.sessionIsOver();
      throw why;
    }
    stage = new Idle(connection.driver.now() + PAUSE);
  }
}
