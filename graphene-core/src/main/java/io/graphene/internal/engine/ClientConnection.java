package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.handshake.Agreement;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.mux.Link;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.ConnectionKeys;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** A client's connection, from dialling until it is authenticated. */
public final class ClientConnection extends Connection {
  private static final ThrottledLog LOG = new ThrottledLog(ClientConnection.class);

  final ClientEngine engine;
  private final @Nullable ClientSession resumed;
  private @Nullable ClientEstablished established;
  private @Nullable Initiator sharedPub;
  private boolean awaitingResumption;

  /**
   * What a connection leaves behind.
   *
   * @param lastRun the instance's word that no higher call ran or will, or {@link #NOT_TOLD}
   * @param served whether it answered a call
   * @param reconnecting whether it ended while its RECON was unanswered
   */
  record Legacy(
      List<ClientCall> unanswered,
      long lastRun,
      boolean sessionOver,
      boolean served,
      boolean reconnecting) {
    static final long NOT_TOLD = Long.MAX_VALUE;
  }

  ClientConnection(
      ClientEngine engine,
      Driver driver,
      Link link,
      @Nullable ClientSession resumed,
      @Nullable Initiator sharedPub) {
    super(driver, link, MessageType.REQ);
    this.engine = engine;
    this.resumed = resumed;
    this.sharedPub = sharedPub;
  }

  /** Says that the transport is ready. */
  public void opened() {
    guarded(() -> {
      if (sharedPub != null) {
        become(new AwaitingAck(sharedPub));
        sharedPub = null;
      } else if (resumed == null) {
        await(
            Initiator.start(engine.party, engine.settings.proposal(), null),
            initiator -> become(new AwaitingAck(initiator)),
            this::close,
            Initiator::erase);
      } else {
        become(new Reconnecting(resumed));
        engine.pump();
      }
    });
  }

  /** Returns whether the instance has proved who it is. */
  public boolean isEstablished() {
    return state() instanceof ClientEstablished;
  }

  /** Starts a call, unless it has to wait. */
  boolean take(ClientCall call) {
    if (established == null) {
      return false;
    }
    // A call that rides with a RECON is lost if the session is gone, unless it can be resent.
    boolean safe =
        !awaitingResumption
            || call.request.isIdempotent()
            || established.session().isLeased(driver.now());
    return safe && established.take(call);
  }

  @Override
  void receiveFirst(Message message) {
    throw unexpected(message);
  }

  @Override
  Executor workers() {
    return engine.party.workers();
  }

  @Override
  void ended(GrapheneException why, boolean tellPeer) {
    if (sharedPub != null) {
      sharedPub.erase();
    }
    if (tellPeer && established != null) {
      link.close();
    } else {
      link.abort();
    }
    engine.settings.events().connectionEnded(why.reason());
    if (established == null) {
      if (resumed == null) {
        engine.settings.events().handshake(why.reason());
      }
      engine.ended(this, located(why), new Legacy(List.of(), Legacy.NOT_TOLD, false, false, false));
    } else {
      engine.ended(this, located(why), established.legacy(awaitingResumption));
    }
  }

  /** Adds where a failure happened, and the id that the instance's log has too. */
  GrapheneException located(GrapheneException why) {
    if (why.reason() == Reason.CLOSED) {
      return why;
    }
    String message =
        "%s@%s: %s%s"
            .formatted(
                engine.settings.proposal().name(),
                link.remote(),
                why.getMessage(),
                id().isEmpty() ? "" : " (connection " + id() + ")");
    LOG.log(Level.DEBUG, () -> why.reason() + ": " + message);
    return new GrapheneException(why.reason(), message, why.getCause());
  }

  private void open(Message.Opening opening) {
    nameAfter(opening);
    send(opening);
  }

  /** The PUB has left. */
  private final class AwaitingAck implements State {
    private final Initiator initiator;

    AwaitingAck(Initiator initiator) {
      this.initiator = initiator;
      open(initiator.pub());
    }

    @Override
    public void receive(Message message) {
      become(new Verifying(initiator.finish(message), message instanceof Message.Err));
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {
      initiator.erase();
    }
  }

  /** The answer is with the workers. The instance has nothing more to say until it is confirmed. */
  private final class Verifying implements State {
    private final boolean refused;

    Verifying(CompletableFuture<Agreement> agreement, boolean refused) {
      long arrivedAt = driver.now();
      this.refused = refused;
      await(
          agreement,
          agreed -> establish(new ClientSession(agreed, arrivedAt)),
          ClientConnection.this::close,
          Agreement::erase);
    }

    private void establish(ClientSession session) {
      ConnectionKeys keys = session.firstKeys();
      established =
          new ClientEstablished(
              ClientConnection.this, new Outbox.Keys(session, keys.fromClient(), false));
      records.openWith(keys.fromInstance());
      become(established);
      engine.settings.events().handshake(null);
      engine.adopt(ClientConnection.this, session);
      engine.pump();
      established.confirm();
    }

    @Override
    public void receive(Message message) {
      throw new GrapheneException(Reason.CONNECTION_LOST, "the instance gave up the handshake");
    }

    @Override
    public boolean outlivesTransport() {
      // An instance closes right after refusing, and its reason is the better one to report.
      return refused;
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {}
  }

  /** The RECON has left, and calls may be following it under the early key. */
  private final class Reconnecting implements State {
    private final ClientSession.Reconnection reconnection;
    private final ClientEstablished early;

    Reconnecting(ClientSession session) {
      reconnection = session.reconnect();
      open(reconnection.recon());
      early =
          new ClientEstablished(
              ClientConnection.this, new Outbox.Keys(session, reconnection.earlyKey(), true));
      established = early;
      awaitingResumption = true;
    }

    @Override
    public void receive(Message message) {
      if (message instanceof Message.Ack ack) {
        authenticate(ack);
        return;
      }
      // Cleartext proves nothing: it can cost the session, but never licenses a resend.
      if (message instanceof Message.Exp) {
        engine.settings.events().reconnection(false);
        early.sessionIsOver();
        ClientConnection.this.end(
            new GrapheneException(Reason.SESSION_EXPIRED, "the instance no longer has the session"),
            false);
        return;
      }
      throw message instanceof Message.ClearErr err
          ? new GrapheneException(
              Reason.CONNECTION_LOST, "the reconnection was refused: " + err.reason())
          : unexpected(message);
    }

    private void authenticate(Message.Ack ack) {
      ClientSession.Resumed result;
      try {
        result = reconnection.finish(ack);
      } catch (GrapheneException forged) {
        if (records.keepsOrder()) {
          throw forged;
        }
        // Among datagrams the true ACK can still come.
        return;
      }
      resume(result);
    }

    private void resume(ClientSession.Resumed result) {
      reconnection.close();
      awaitingResumption = false;
      records.sealWith(new Outbox.Keys(early.session(), result.keys().fromClient(), false));
      records.openWith(result.keys().fromInstance());
      become(early);
      engine.settings.events().reconnection(true);
      engine.resumed(result.lastRun());
      engine.pump();
    }

    @Override
    public void flush() {
      early.flush();
    }

    @Override
    public void tick(long now) {
      checkHandshakeTime(now);
    }

    @Override
    public void end(GrapheneException why, boolean tellPeer) {
      reconnection.close();
      early.end(why, tellPeer);
    }
  }
}
