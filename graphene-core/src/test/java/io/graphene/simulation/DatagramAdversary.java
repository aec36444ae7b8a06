package io.graphene.simulation;

import io.graphene.internal.datagram.Packet;
import io.graphene.sim.Net;
import io.graphene.sim.Net.Datagram;
import io.graphene.sim.World;
import io.graphene.simulation.Report.Event;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Sees every datagram, meddles with one in so many, and says which to drop. */
final class DatagramAdversary implements Predicate<Datagram> {
  private static final InetSocketAddress OWN = Net.address(250, 666);

  private final Scene scene;
  private final World world;
  private final Forger forger;
  private final int rarity;
  private final List<List<Datagram>> flights = new ArrayList<>();
  private final Map<Long, List<Datagram>> flightsById = new HashMap<>();

  // Until when nothing gets through from an address.
  private final Map<InetSocketAddress, Long> silenced = new HashMap<>();

  DatagramAdversary(Scene scene, int rarity) {
    this.scene = scene;
    this.world = scene.world();
    this.forger = new Forger(scene);
    this.rarity = rarity;
  }

  @Override
  public boolean test(Datagram datagram) {
    if (datagram.toInstance()) {
      List<Datagram> flight =
          flightsById.computeIfAbsent(datagram.packet().id(), id -> new ArrayList<>());
      if (flight.isEmpty()) {
        flights.add(flight);
      }
      flight.add(datagram);
    }
    long now = world.time.now();
    if (silenced.getOrDefault(datagram.from(), now) - now > 0) {
      scene.count(Event.DROPS);
      return true;
    }
    return scene.oneIn(rarity) && meddle(datagram);
  }

  /** Plays the start of some client's connection to any instance, under its id or another. */
  void replayAny() {
    if (flights.isEmpty()) {
      return;
    }
    List<Datagram> flight = scene.pick(flights);
    InetSocketAddress from = scene.oneIn(2) ? OWN : flight.get(0).from();
    InetSocketAddress to = Net.addressOf(scene.random().nextInt(world.addresses));
    long shift = scene.oneIn(3) ? scene.random().nextLong() : 0;
    scene.count(to.equals(flight.get(0).to()) ? Event.REPLAYS : Event.REPLAYS_TO_ANOTHER_INSTANCE);
    for (Datagram datagram : flight.subList(0, Math.min(12, flight.size()))) {
      Packet was = datagram.packet();
      send(
          from,
          to,
          new Packet(
              was.route(),
              was.id() + shift,
              was.cookie(),
              was.fragment(),
              was.have(),
              was.sealed()));
    }
  }

  /** Returns whether to drop the datagram itself. */
  private boolean meddle(Datagram datagram) {
    Packet packet = datagram.packet();
    InetSocketAddress client = datagram.toInstance() ? datagram.from() : datagram.to();
    InetSocketAddress instance = datagram.toInstance() ? datagram.to() : datagram.from();
    switch (scene.random().nextInt(14)) {
      case 0, 1 -> {
        scene.count(Event.DROPS);
        return true;
      }
      case 2, 3 -> {
        scene.count(Event.REORDERINGS);
        world.time.after(scene.pause(), () -> world.net.inject(datagram));
        return true;
      }
      case 4 -> {
        scene.count(Event.REPLAYS);
        world.time.after(scene.spread(19, 30), () -> world.net.inject(datagram));
      }
      case 5, 6 -> replace(datagram, forger.garble(datagram.bytes()));
      case 7 -> replace(datagram, forger.truncate(datagram.bytes()));
      case 8 -> send(instance, client, Packet.of(packet.route(), packet.id(), forger.answer()));
      case 9 -> {
        scene.count(Event.FORGERIES);
        send(instance, client, Packet.unknown(packet.route(), packet.id()));
      }
      case 10 -> {
        // A copy wins the race from another address, or goes back to its sender.
        scene.count(Event.REPLAYS);
        send(OWN, scene.oneIn(3) ? datagram.from() : datagram.to(), packet);
      }
      case 11 -> {
        // Another connection's datagram under this one's id, with a true checksum.
        scene.count(Event.REPLAYS);
        Packet other = scene.pick(world.net.log).packet();
        send(
            datagram.from(),
            datagram.to(),
            new Packet(
                packet.route(),
                packet.id(),
                other.cookie(),
                other.fragment(),
                other.have(),
                other.sealed()));
      }
      default -> {
        scene.count(Event.CUTS);
        silenced.put(datagram.from(), world.time.now() + scene.spread(22, 34));
      }
    }
    return false;
  }

  /** Sends other bytes ahead of a datagram. */
  private void replace(Datagram datagram, byte[] bytes) {
    world.net.inject(new Datagram(datagram.from(), datagram.to(), bytes));
  }

  private void send(InetSocketAddress from, InetSocketAddress to, Packet packet) {
    world.net.inject(new Datagram(from, to, packet.encode().copy()));
  }
}
