package io.graphene.internal.datagram;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.Reason;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.LastPath;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The client's end. It drives the handshake, since the instance resends only when asked. */
final class ClientLink extends DatagramLink {
  private static final InetSocketAddress UNKNOWN = InetSocketAddress.createUnresolved("", 0);
  private static final long FIRST_WAIT = MILLISECONDS.toNanos(200);
  private static final long LONGEST_WAIT = MILLISECONDS.toNanos(500);

  /** How long, beside a few probe timeouts, an address may stay silent before it is given up. */
  private static final long SILENCE = SECONDS.toNanos(3);

  private final ClientEndpoint endpoint;
  private final Arrival answer = new Arrival();
  private @Nullable Flight pub;
  private Packet.@Nullable Fragment recon;
  private @Nullable Slice cookie;
  private long startedAt;
  private long retryAt;
  private long wait = FIRST_WAIT;
  private boolean reportOwed;
  private boolean heard;
  private boolean detoured;
  private boolean established;
  private @Nullable Long suspectedAt;

  ClientLink(ClientEndpoint endpoint, long id) {
    super(endpoint, id, UNKNOWN);
    this.endpoint = endpoint;
  }

  @Override
  public void send(Slice message) {
    Flight flight = new Flight(message);
    startedAt = port.now();
    if (flight.fragment(0).isWhole(MessageType.RECON)) {
      recon = flight.fragment(0);
    } else {
      pub = flight;
      retryAt = startedAt + wait;
    }
  }

  @Override
  public String remote() {
    return endpoint.name;
  }

  @Override
  void keyed(Outbox.Keys keys) {
    super.keyed(keys);
    route = keys.session().agreement().terms().route();
    LastPath last = keys.session().lastPath();
    if (last != null) {
      exchange.recovery.guess(last.roundTrip());
    }
    if (recon != null && !keys.early()) {
      // The instance runs no timer until something shows that its ACK came.
      exchange.probe(1);
      requestFlush();
    }
    if (!keys.early()) {
      established = true;
      recon = null;
    }
  }

  @Override
  Packet.@Nullable Fragment prefix() {
    return recon;
  }

  @Override
  int probesPerTimeout() {
    return established ? 2 : 1;
  }

  @Override
  boolean lingers() {
    return exchange.outgoing.isClosing() && suspectedAt == null && (established || heard);
  }

  @Override
  void closing() {
    pub = null;
    if (session != null && established) {
      session.remember(new LastPath(null, exchange.recovery.roundTrip(), () -> {}));
    }
  }

  @Override
  void receivePacket(Packet packet, int size, InetSocketAddress from, long now) {
    if (packet.isBare()) {
      suspect(now);
      return;
    }
    Packet.Fragment fragment = packet.fragment();
    if (pub != null) {
      receiveForPub(pub, packet, now);
    } else if (fragment != null && fragment.count() == 1) {
      receiveShort(fragment);
    }
    if (packet.sealed() != null && exchange.receive(packet.sealed(), now) != null) {
      suspectedAt = null;
      follow(from);
    }
    requestFlush();
  }

  /** Takes the network's word that nothing listens at the address. */
  void unreachable(String how) {
    if (established) {
      suspect(port.now());
    } else if (pub != null || (recon != null && !hasRepeatedRecon())) {
      giveUp(how);
    }
  }

  /**
   * Sends a probe by another of the client's addresses too. If that is a front end of the same
   * instance, the connection goes on through it with its calls and streams.
   */
  void tryDetour(InetSocketAddress other) {
    if (!isGone() && (suspectedAt != null || hasRepeatedRecon())) {
      detoured = true;
      exchange.probe(1);
      exchange.transmit(Path.validated(other), port.now());
      requestFlush();
    }
  }

  @Override
  void flushHandshake(long now) {
    if (isClosed()) {
      return;
    }
    if (recon != null && !exchange.recovery.hasInFlight() && !exchange.outgoing.hasPieces()) {
      // Something must carry the RECON.
      exchange.probe(1);
    }
    boolean unanswered = !heard && (pub != null || recon != null);
    if (unanswered || suspectedAt != null) {
      long since = suspectedAt == null ? startedAt : suspectedAt;
      long due = since + SILENCE + (pub == null ? 3 * exchange.recovery.probeTimeout() : 0);
      // A reconnection that is given up too soon leaves its calls in doubt.
      if (now - due < 0 || (pub == null && exchange.recovery.timeouts() < 8)) {
        wakeAt(now - due < 0 ? due : now + LONGEST_WAIT);
      } else if (established) {
        connection().lost(Reason.CONNECTION_LOST, "the instance no longer has the connection");
      } else {
        giveUp("no answer within " + NANOSECONDS.toSeconds(now - since) + " s");
      }
    }
    if (pub != null) {
      flushPub(pub, now);
    }
  }

  private void flushPub(Flight flight, long now) {
    boolean again = now - retryAt >= 0;
    if (again) {
      flight.rewind();
      wait = Math.min(2 * wait, LONGEST_WAIT);
      retryAt = now + wait;
    }
    if (answer.bits() == 0) {
      flight.send(fragment -> sendClear(fragment, null));
    }
    if (reportOwed || (again && heard)) {
      reportOwed = false;
      sendClear(null, new Packet.Have(answer.bits(), again));
    }
    wakeAt(retryAt);
  }

  private boolean sendClear(Packet.@Nullable Fragment fragment, Packet.@Nullable Have have) {
    return path.send(port, new Packet(route, id, cookie, fragment, have, null).encode());
  }

  private void receiveForPub(Flight flight, Packet packet, long now) {
    Packet.Fragment fragment = packet.fragment();
    boolean progress = false;
    // The first instance to speak is the one that a front end must go on choosing.
    if (route == 0) {
      route = packet.route();
    }
    if (packet.route() != route && (fragment == null || fragment.count() > 1)) {
      return;
    }
    if (packet.cookie() != null) {
      if (cookie == null && fragment == null && packet.have() == null) {
        flight.rewind();
      }
      cookie = packet.cookie();
    }
    if (packet.have() != null) {
      progress = flight.acknowledge(packet.have().bits());
    }
    heard = true;
    if (fragment != null && answer.add(fragment)) {
      progress = true;
      reportOwed = true;
    }
    if (progress) {
      wait = FIRST_WAIT;
      retryAt = now + wait;
    }
    if (answer.isWhole()) {
      pub = null;
      exchange.recovery.guessAtMost(now - startedAt);
      connection().receiveMessage(answer.take());
    }
  }

  /** Takes a message in one piece, which may be anyone's. */
  private void receiveShort(Packet.Fragment message) {
    boolean answers =
        message.isWhole(MessageType.ACK)
            || message.isWhole(MessageType.EXP)
            || message.isWhole(MessageType.ERR);
    if (recon != null && answers) {
      connection().receiveMessage(message.bytes());
    }
  }

  /** A hint ends nothing. It only makes the link ask, and wait less long for an answer. */
  private void suspect(long now) {
    if (established && suspectedAt == null) {
      suspectedAt = now;
      exchange.probe(1);
      requestFlush();
    }
  }

  /** Its first copy was not refused, so a call may have gone through with it. */
  private boolean hasRepeatedRecon() {
    return recon != null && exchange.recovery.timeouts() > 0;
  }

  /** Takes the way by which an authentic record came. Only a dialled address can be heard. */
  private void follow(InetSocketAddress from) {
    if (detoured && !from.equals(path.address)) {
      path = Path.validated(from);
    }
    detoured = false;
  }

  private void giveUp(String how) {
    endpoint.addressFailed.run();
    connection()
        .lost(
            Reason.UNREACHABLE,
            "cannot connect: " + how + "; check the address, and that the service listens on UDP");
  }
}
