package io.graphene.internal.datagram;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** An instance's connections on one thread, and what it does for datagrams that have none. */
public final class InstanceEndpoint extends Endpoint<InstanceLink> {
  /** With this many handshakes pending, a PUB is heard only with a cookie. */
  public static final int COOKIE_THRESHOLD = 64;

  /** The most handshakes pending. Past that, or past their bytes, the oldest gives way. */
  public static final int MAX_PENDING = 10_000;

  // Room for a few handshakes of the largest suite, however many loops there are.
  private static final int LEAST_PENDING_BYTES = 512 * 1024;

  final Cookies cookies = new Cookies();
  final InstanceEngine engine;

  // Connections that began with a PUB and have opened no record, with the bytes that each holds.
  private final Map<DatagramLink, Integer> pending = new LinkedHashMap<>();
  private final long maxPendingBytes;
  private long pendingBytes;
  private boolean stopped;

  /** Creates an instance's only endpoint. Its unfinished groups count against a budget. */
  public InstanceEndpoint(Port port, InstanceEngine engine, Budget budget) {
    this(port, engine, budget, 1);
  }

  /** Creates one of several endpoints, which share out the memory for pending handshakes. */
  public InstanceEndpoint(Port port, InstanceEngine engine, Budget budget, int endpoints) {
    super(port, budget);
    this.engine = engine;
    this.maxPendingBytes = Math.max(LEAST_PENDING_BYTES, Limits.STRANGERS_BYTES / endpoints);
  }

  /** Has every connection check its timers and the standing of its keys. */
  public void tick() {
    List.copyOf(links.values()).forEach(link -> link.connection().tick());
  }

  /** Takes no more connections, and tells each one why it ends. */
  public void closeAll(GrapheneException why) {
    stopped = true;
    for (InstanceLink link : List.copyOf(links.values())) {
      if (link.isClosed() && link.probesPerTimeout() == 0) {
        link.discard();
      }
      link.connection().close(why);
    }
  }

  /** Returns how many handshakes are pending. */
  public int pending() {
    return pending.size();
  }

  // Two instances that answered each other's answers would never stop.
  @Override
  boolean listensTo(Packet packet) {
    return packet.fragment() == null || packet.fragment().mayOpen();
  }

  @Override
  void receiveStranger(Packet packet, int size, InetSocketAddress from) {
    Packet.Fragment fragment = packet.fragment();
    if (packet.isBare() || stopped) {
      return;
    }
    boolean recon = fragment != null && fragment.isWhole(MessageType.RECON);
    if (fragment == null) {
      reply(Packet.unknown(engine.route(), packet.id()), size, from);
    } else if (!recon
        && pending.size() >= COOKIE_THRESHOLD
        && !cookies.accepts(packet, from, port.now())) {
      Slice cookie = cookies.issue(from, packet.id(), port.now());
      reply(new Packet(engine.route(), packet.id(), cookie, null, null, null), size, from);
    } else {
      InstanceLink link = new InstanceLink(this, packet.id(), from, recon);
      link.drive(engine.accept(port, link));
      add(link);
      link.receive(packet, size, from);
    }
  }

  /** Counts bytes that a pending handshake holds. */
  void hold(InstanceLink link, int bytes) {
    pending.merge(link, bytes, Integer::sum);
    pendingBytes += bytes;
    while (pending.size() > MAX_PENDING || pendingBytes > maxPendingBytes) {
      DatagramLink oldest = pending.keySet().iterator().next();
      oldest.discard();
      oldest
          .connection()
          .close(new GrapheneException(Reason.OVERLOADED, "too many handshakes are pending"));
    }
  }

  /** Says that a handshake is no longer pending. */
  void settle(DatagramLink link) {
    pendingBytes -= Objects.requireNonNullElse(pending.remove(link), 0);
  }

  /** Returns a task, for any thread, that drops a connection if it still lingers. */
  Runnable releaser(long id) {
    return () ->
        port.execute(() -> {
          InstanceLink link = links.get(id);
          if (link != null && link.isClosed()) {
            link.discard();
          }
        });
  }

  /** Answers a datagram of the given size, and keeps nothing. */
  void reply(Packet packet, int size, InetSocketAddress to) {
    Path path = new Path(to);
    path.received(size);
    path.send(port, packet.encode());
    port.flush();
  }

  @Override
  void remove(DatagramLink link) {
    super.remove(link);
    settle(link);
  }
}
