package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.wire.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A client: its connections, its one session, and the rule that decides which calls may be sent
 * again. {@link #submit} is safe for many threads; all else belongs to the network's thread.
 */
public final class ClientEngine {
  private static final int MAX_REPEATS = 3;

  final ClientSettings settings;
  final Party party;
  final Budget budget = new Budget(Budget.defaultLimit());
  final CallLedger ledger;
  private final Network network;
  private final Redial redial;
  private final Deque<ClientCall> waiting = new ArrayDeque<>();

  // Sent on a connection that was cut. The session's next ACK says which of them did not run.
  private final List<ClientCall> inDoubt = new ArrayList<>();

  // New calls go to the current connection. The others are finishing what they have.
  private final Set<ClientConnection> connections = new LinkedHashSet<>();
  private @Nullable ClientConnection current;
  private @Nullable ClientSession session;
  private @Nullable Initiator sharedPub;
  private long dialledAt;
  private boolean closed;

  /** Creates a client that connects when it has its first call. */
  public ClientEngine(Party party, ClientSettings settings, Network network) {
    this.party = party;
    this.settings = settings;
    this.network = network;
    this.ledger = new CallLedger(settings, network);
    this.redial = new Redial(network.addresses(), network.now());
  }

  /**
   * Makes a call or, given an owner, opens a stream. The owner hears {@link StreamEnd#closed} if
   * that fails. Cancelling the future cancels the call.
   */
  public CompletableFuture<Response> submit(OutgoingRequest request, @Nullable StreamEnd stream) {
    Duration timeout = Objects.requireNonNullElse(request.ownTimeout(), settings.timeout());
    ClientCall call = new ClientCall(request, stream, timeout, network.now());
    if (!ledger.admit(call)) {
      return call.result;
    }
    network.execute(() -> enqueue(call));
    var _ =
        call.result.whenComplete((response, failure) -> {
          if (!call.settled) {
            network.execute(() -> stop(call, new Refusal(Reason.CANCELLED, "")));
          }
        });
    return call.result;
  }

  /**
   * Connects now, with a PUB that other clients send too. Call it before the first call. The engine
   * takes over this share of the initiator, and any later attempt makes its own PUB.
   */
  public void openWith(Initiator share) {
    sharedPub = share;
    dial(network.now());
  }

  /** Checks deadlines, timers and the standing of keys. It may be called at any time. */
  public void tick() {
    long now = network.now();
    List.copyOf(connections).forEach(Connection::tick);
    ledger.overdue(now).forEach(this::expire);
    waiting.removeIf(call -> call.settled);
    inDoubt.removeIf(call -> call.settled);
    if (!connections.isEmpty()) {
      network.wakeAt(now + Limits.TICK);
    }
    pump();
  }

  /** Fails every call, and ends the session. */
  public void close() {
    closed = true;
    if (sharedPub != null) {
      sharedPub.erase();
      sharedPub = null;
    }
    GrapheneException why = clientClosed();
    ledger.failAll(why);
    dropSession(why);
    List.copyOf(connections).forEach(connection -> connection.close(why));
  }

  /** Moves waiting calls to a connection, and makes one if there is none. */
  void pump() {
    while (!waiting.isEmpty() && waiting.element().settled) {
      waiting.remove();
    }
    if (closed || (waiting.isEmpty() && inDoubt.isEmpty())) {
      redial.rest();
      return;
    }
    long now = network.now();
    if (inDoubt.isEmpty() && session != null && isWornOut(session, now)) {
      moveOn();
    }
    if (current == null) {
      dial(now);
      return;
    }
    while (!waiting.isEmpty() && (waiting.element().settled || current.take(waiting.element()))) {
      waiting.remove();
    }
  }

  /** Sends a call again, on the authenticated word that its last attempt never will run. */
  void resend(ClientCall call) {
    call.number = 0;
    waiting.addFirst(call);
  }

  /** Takes the session that a connection's handshake or renewal has made. */
  void adopt(ClientConnection connection, ClientSession made) {
    if (connection.equals(current)) {
      if (session != null) {
        session.retire();
      }
      session = made;
    } else {
      made.retire();
    }
  }

  /** Takes the ACK to a RECON, which settles the calls in doubt. */
  void resumed(long lastRun) {
    List<ClientCall> doubted = List.copyOf(inDoubt);
    inDoubt.clear();
    for (int i = doubted.size() - 1; i >= 0; i--) {
      ClientCall call = doubted.get(i);
      if (call.number > lastRun) {
        resend(call);
      } else {
        ledger.failUnknown(call, "its connection was cut before the response came", null);
      }
    }
  }

  /** Takes an instance's request that its clients go elsewhere. */
  void drain(ClientConnection connection) {
    if (connection.equals(current)) {
      redial.displaced(network.now());
      moveOn();
    }
  }

  /** Takes a front end's hint that it is shutting down. The session can go on through another. */
  void detour(ClientConnection connection, boolean idle) {
    if (connection.equals(current)) {
      redial.skip();
      if (idle) {
        connection.close(Connection.FINISHED);
      } else {
        moveOn();
      }
    }
  }

  /** Takes an instance's word that what lies behind it is down. Another instance may do better. */
  void deadEnd(ClientConnection connection) {
    if (connection.equals(current) && redial.mayTryElsewhere(network.now())) {
      redial.skip();
      moveOn();
    }
  }

  /** Notes that a connection has had its first answer, so that the way to the service is good. */
  void served() {
    redial.served();
  }

  /** Returns whether a connection takes no more calls, and ends its session when it closes. */
  boolean isRetired(ClientConnection connection) {
    return closed || !connection.equals(current);
  }

  /** Decides the fate of each call that a connection leaves unanswered, and what to try next. */
  void ended(ClientConnection connection, GrapheneException why, ClientConnection.Legacy legacy) {
    long now = network.now();
    boolean wasCurrent = connection.equals(current);
    connections.remove(connection);
    if (wasCurrent) {
      current = null;
    }
    List<ClientCall> unanswered = legacy.unanswered();
    for (int i = unanswered.size() - 1; i >= 0; i--) {
      recover(unanswered.get(i), why, legacy.lastRun(), wasCurrent);
    }
    if (wasCurrent) {
      if (legacy.sessionOver()) {
        dropSession(why);
      } else if (session != null && why.reason() != Reason.CLOSED) {
        session.doubtLease();
      }
      planNext(why, legacy, now);
    }
    pump();
  }

  private void planNext(GrapheneException why, ClientConnection.Legacy legacy, long now) {
    boolean forgotten = why.reason() == Reason.SESSION_EXPIRED && legacy.reconnecting();
    if (forgotten) {
      redial.displaced(now);
    } else if (legacy.served() || (waiting.isEmpty() && inDoubt.isEmpty())) {
      redial.startAfresh();
      if (why.reason() != Reason.CLOSED) {
        redial.cut(now);
      }
    } else if (redial.failed(why, now)) {
      giveUp(why);
    }
  }

  private void recover(ClientCall call, GrapheneException why, long lastRun, boolean mayAsk) {
    if (call.number == 0 || call.number > lastRun) {
      resend(call);
    } else if (why.reason() == Reason.REVOKED || why.reason() == Reason.STALE_TRUST) {
      ledger.fail(call, why);
    } else if (call.request.isIdempotent() && call.repeats < MAX_REPEATS) {
      call.repeats++;
      resend(call);
    } else if (mayAsk && lastRun == ClientConnection.Legacy.NOT_TOLD) {
      inDoubt.add(0, call);
    } else {
      ledger.failUnknown(call, why.getMessage(), why);
    }
  }

  private void enqueue(ClientCall call) {
    ledger.add(call);
    if (closed) {
      ledger.fail(call, clientClosed());
      return;
    }
    waiting.add(call);
    pump();
  }

  private void dial(long now) {
    if (redial.pause(now) > 0) {
      network.wakeAt(now + redial.pause(now));
      return;
    }
    try {
      if (session != null) {
        session.checkStanding(party.directory());
        if (!session.isUsable(now)) {
          throw new GrapheneException(Reason.SESSION_EXPIRED, "the session ended");
        }
      }
    } catch (GrapheneException why) {
      dropSession(why);
      pump();
      return;
    }
    ClientSession resumed = session;
    Initiator pub = sharedPub;
    sharedPub = null;
    current =
        network.connect(
            redial.address(), link -> new ClientConnection(this, network, link, resumed, pub));
    connections.add(current);
    dialledAt = now;
    network.wakeAt(now + Limits.TICK);
  }

  /**
   * Returns whether new calls are better off in a new session. An open connection renews itself.
   */
  private boolean isWornOut(ClientSession old, long now) {
    if (current != null) {
      return current.isEstablished() && (!old.isUsable(now) || redial.isTimeToMove(now));
    }
    return needsRenewal(old, now) || redial.isTimeToMove(now);
  }

  /** Returns whether a session is near its end, or rests on a root key that has since rotated. */
  boolean needsRenewal(ClientSession old, long now) {
    KeyId used = old.agreement().own().id();
    return old.isDueForRenewal(now) || !used.equals(party.directory().self().record().id());
  }

  /** Leaves the session to the calls that it has, and lets new ones make another. */
  private void moveOn() {
    if (current != null) {
      current.link.requestFlush();
      current = null;
    }
    dropSession(Connection.FINISHED);
  }

  private void dropSession(GrapheneException why) {
    if (session != null) {
      session.retire();
      session = null;
    }
    failDoubted(why);
  }

  private void failDoubted(GrapheneException why) {
    List<ClientCall> doubted = List.copyOf(inDoubt);
    inDoubt.clear();
    doubted.forEach(call -> ledger.failUnknown(call, why.getMessage(), why));
  }

  private void giveUp(GrapheneException why) {
    failDoubted(why);
    // A call that was made during the last attempt is owed one of its own.
    waiting.stream()
        .filter(call -> call.startedAt - dialledAt <= 0)
        .toList()
        .forEach(call -> ledger.fail(call, why));
  }

  private void expire(ClientCall call) {
    String late = "no response within " + call.timeout.toMillis() + " ms";
    if (call.number != 0 && call.withdraw == null) {
      ledger.failUnknown(call, "its connection was cut, and there was " + late, null);
      return;
    }
    GrapheneException last = call.withdraw == null ? redial.lastFailure() : null;
    String hint = last == null ? "" : "; the last attempt failed: " + last.getMessage();
    stop(call, new Refusal(Reason.DEADLINE_EXCEEDED, late + hint));
  }

  private void stop(ClientCall call, Refusal why) {
    if (!call.settled && call.withdraw != null) {
      call.withdraw.accept(why);
    }
    ledger.fail(call, why.toException(false));
    pump();
  }

  private static GrapheneException clientClosed() {
    return new GrapheneException(Reason.CLOSED, "the client was closed");
  }
}
