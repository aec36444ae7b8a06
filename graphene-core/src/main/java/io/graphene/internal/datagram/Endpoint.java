package io.graphene.internal.datagram;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.mux.Budget;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The connections that share one socket and one timer. It belongs to the port's thread. */
public abstract sealed class Endpoint<L extends DatagramLink>
    permits ClientEndpoint, InstanceEndpoint {
  final Port port;
  final Budget budget;
  final Map<Long, L> links = new HashMap<>();

  private final Set<DatagramLink> timed = new HashSet<>();
  private final NavigableSet<DatagramLink> timers =
      new TreeSet<>((a, b) ->
          a.wakeAt == b.wakeAt ? Long.compare(a.id, b.id) : Long.signum(a.wakeAt - b.wakeAt));

  private volatile int size;

  Endpoint(Port port, Budget budget) {
    this.port = port;
    this.budget = budget;
  }

  /** Takes a datagram, whose bytes are needed only during this call. */
  public final void receive(Slice datagram, InetSocketAddress from) {
    Packet packet = Packet.read(datagram);
    if (packet == null || !listensTo(packet)) {
      return;
    }
    L link = links.get(packet.id());
    if (link == null) {
      receiveStranger(packet, datagram.length(), from);
    } else {
      link.receive(packet, datagram.length(), from);
    }
  }

  /** Runs the timers that are due. It may be called at any time. */
  public final void wake() {
    long now = port.now();
    List<DatagramLink> due = new ArrayList<>();
    while (!timers.isEmpty() && now - timers.first().wakeAt >= 0) {
      DatagramLink link = requireNonNull(timers.pollFirst());
      timed.remove(link);
      due.add(link);
    }
    due.forEach(DatagramLink::flush);
    if (!timers.isEmpty()) {
      port.wakeAt(timers.first().wakeAt);
    }
  }

  /** Returns how many connections it holds, with those that linger. Any thread may ask. */
  public final int size() {
    return size;
  }

  /** Returns the bytes held for groups that are not yet whole, or not yet released. */
  public final long bufferedBytes() {
    return budget.used();
  }

  /** Returns whether a datagram could have been meant for this side. */
  boolean listensTo(Packet packet) {
    return true;
  }

  /** Takes a datagram that belongs to no connection. */
  abstract void receiveStranger(Packet packet, int size, InetSocketAddress from);

  /** Has a link flushed at this time, or before. Each flush sets its timers anew. */
  final void wake(DatagramLink link, long time) {
    if (!timed.add(link)) {
      if (link.wakeAt - time <= 0) {
        return;
      }
      timers.remove(link);
    }
    link.wakeAt = time;
    timers.add(link);
    port.wakeAt(time);
  }

  final void add(L link) {
    links.put(link.id, link);
    size = links.size();
  }

  void remove(DatagramLink link) {
    links.remove(link.id);
    size = links.size();
    if (timed.remove(link)) {
      timers.remove(link);
    }
  }
}
