package io.graphene.internal.datagram;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.LastPath;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The instance's end. Until a record under the full keys confirms the connection it sends only in
 * reply, and until an address is validated it sends there at most three times what came from it.
 */
final class InstanceLink extends DatagramLink {
  private final InstanceEndpoint endpoint;
  private final boolean reconnects;
  private final Arrival opening = new Arrival();
  private @Nullable Flight answer;
  private long answeredAt;
  private @Nullable Long reportAt;
  private boolean confirmed;
  // Whether the answer has gone to two addresses, so that knowing it proves neither.
  private boolean answeredElsewhere;
  private @Nullable InetSocketAddress lastValidated;
  private @Nullable Challenge challenge;

  private record Challenge(Path path, long token, long repeatAt) {}

  InstanceLink(InstanceEndpoint endpoint, long id, InetSocketAddress from, boolean reconnects) {
    super(endpoint, id, from);
    this.endpoint = endpoint;
    this.reconnects = reconnects;
    route = endpoint.engine.route();
  }

  @Override
  public void send(Slice message) {
    answer = new Flight(message);
    answeredAt = port.now();
    reportAt = null;
    if (!reconnects && !isGone()) {
      endpoint.hold(this, message.length());
    }
  }

  @Override
  public String remote() {
    return endpoint.port.describe(path.address);
  }

  @Override
  void keyed(Outbox.Keys keys) {
    LastPath last = session == null ? keys.session().lastPath() : null;
    super.keyed(keys);
    if (last != null) {
      // The client has reconnected, so it wants nothing more of its last connection.
      last.release().run();
      exchange.recovery.guess(last.roundTrip());
      lastValidated = last.validated();
      if (path.address.equals(lastValidated)) {
        path.validate();
      }
    }
  }

  @Override
  Packet.@Nullable Fragment prefix() {
    return reconnects && answer != null ? answer.fragment(0) : null;
  }

  @Override
  int probesPerTimeout() {
    return confirmed && path.isValidated() ? 2 : 0;
  }

  @Override
  boolean lingers() {
    return exchange.outgoing.isClosing() || (!reconnects && answer != null);
  }

  @Override
  void closing() {
    if (session != null) {
      InetSocketAddress validated = path.isValidated() ? path.address : lastValidated;
      session.remember(
          new LastPath(validated, exchange.recovery.roundTrip(), endpoint.releaser(id)));
    }
  }

  @Override
  void receivePacket(Packet packet, int size, InetSocketAddress from, long now) {
    boolean repeated = opening.isWhole();
    if (from.equals(path.address)) {
      path.received(size);
    }
    if (!confirmed && (packet.fragment() != null || packet.have() != null)) {
      receiveClear(packet, size, from, now);
    }
    Exchange.Opened record =
        packet.sealed() == null ? null : exchange.receive(packet.sealed(), now);
    if (record != null) {
      follow(record, size, from, now);
    } else if (repeated && packet.fragment() != null && prefix() != null && session != null) {
      answeredElsewhere |= !from.equals(path.address);
      Packet stored = new Packet(route, id, null, prefix(), null, null);
      if (from.equals(path.address)) {
        path.send(port, stored.encode());
      } else {
        endpoint.reply(stored, size, from);
      }
    }
    requestFlush();
  }

  @Override
  void flushHandshake(long now) {
    if (reconnects) {
      // An ACK travels with a record. A RECON that was forged gets no answer at all.
      if (answer != null && answer.fragment(0).isWhole(MessageType.EXP)) {
        path.send(port, new Packet(route, id, null, prefix(), null, null).encode());
      }
    } else if (answer != null) {
      answer.send(fragment -> sendClear(fragment, null, now));
    } else if (reportAt != null && now - reportAt >= 0) {
      reportAt = null;
      sendClear(null, new Packet.Have(opening.bits(), false), now);
    } else if (reportAt != null) {
      wakeAt(reportAt);
    }
  }

  private boolean sendClear(
      Packet.@Nullable Fragment fragment, Packet.@Nullable Have have, long now) {
    Slice cookie = path.isValidated() ? null : endpoint.cookies.issue(path.address, id, now);
    return path.send(port, new Packet(route, id, cookie, fragment, have, null).encode());
  }

  private void receiveClear(Packet packet, int size, InetSocketAddress from, long now) {
    Packet.Fragment fragment = packet.fragment();
    boolean fresh = fragment != null && !isClosed() && opening.add(fragment);
    if (!reconnects) {
      moveTo(from, size);
      if (!path.isValidated() && endpoint.cookies.accepts(packet, from, now)) {
        path.validate();
      }
      Packet.Have have = packet.have();
      // Nothing that an instance sends may draw its own kind in reply.
      if (answer == null && fragment != null && reportAt == null) {
        reportAt = now + Acks.MAX_DELAY;
      } else if (answer != null && have != null) {
        answer.acknowledge(have.bits());
      }
      if (answer != null
          && (have != null ? have.again() : fragment != null && fragment.index() == 0)) {
        answer.rewind();
      }
      endpoint.hold(this, fresh ? requireNonNull(fragment).bytes().length() : 0);
    }
    if (fresh && opening.isWhole()) {
      connection().receiveMessage(opening.take());
    }
  }

  /** Follows a client whose address changes before the connection is confirmed. */
  private void moveTo(InetSocketAddress from, int size) {
    if (!from.equals(path.address)) {
      answeredElsewhere = true;
      path = new Path(from);
      path.received(size);
    }
  }

  /** Acts on what an authentic record shows about the client and its address. */
  private void follow(Exchange.Opened record, int size, InetSocketAddress from, long now) {
    if (record.early()) {
      if (record.newest()) {
        moveTo(from, size);
      }
      if (record.probe() && exchange.recovery.hasInFlight()) {
        // The client is still waiting, so the first answer was lost.
        exchange.probe(1);
      }
      return;
    }
    if (!confirmed) {
      confirmed = true;
      answer = null;
      endpoint.settle(this);
      if (!reconnects) {
        exchange.recovery.guessAtMost(now - answeredAt);
      }
      // The full keys come from the answer, so the client received where that was sent.
      if (!answeredElsewhere) {
        path.validate();
      }
    }
    if (challenge != null && record.response() != null && record.response() == challenge.token) {
      path = challenge.path;
      path.validate();
      challenge = null;
      exchange.recovery.restart(now);
    } else if (record.newest() && !(from.equals(path.address) && path.isValidated())) {
      challenge(from, size, now);
    }
  }

  private void challenge(InetSocketAddress from, int size, long now) {
    Challenge last = challenge != null && challenge.path.address.equals(from) ? challenge : null;
    Path candidate = last != null ? last.path : from.equals(path.address) ? path : new Path(from);
    if (!candidate.equals(path)) {
      candidate.received(size);
    }
    if (last == null || now - last.repeatAt >= 0) {
      long token = last != null ? last.token : ByteBuffer.wrap(Secret.randomBytes(8)).getLong();
      challenge = new Challenge(candidate, token, now + exchange.recovery.roundTrip());
      exchange.sendChallenge(candidate, token);
    }
  }
}
