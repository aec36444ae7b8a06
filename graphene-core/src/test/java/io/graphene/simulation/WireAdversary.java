package io.graphene.simulation;

import io.graphene.internal.wire.MessageType;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import io.graphene.simulation.Report.Event;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Sits on every wire, remembers all that it sees, and meddles with one message in so many. */
final class WireAdversary implements Wire.Tap {
  private final Scene scene;
  private final World world;
  private final Forger forger;
  private final int rarity;
  private final List<byte[]> seen = new ArrayList<>();
  private final List<Wire.End> clients = new ArrayList<>();
  private final List<Replay> replays = new ArrayList<>();
  private final Set<Wire.End> withheld = new HashSet<>();
  private final List<Runnable> behindNextRecon = new ArrayList<>();

  private record Replay(MessageType opening, Wire wire) {}

  WireAdversary(Scene scene, int rarity) {
    this.scene = scene;
    this.world = scene.world();
    this.forger = new Forger(scene);
    this.rarity = rarity;
  }

  @Override
  public byte[] intercept(Wire.End from, byte[] message) {
    seen.add(message);
    if (from.isClient() && from.sent.size() == 1) {
      clients.add(from);
      if (Wire.typeOf(message) == MessageType.RECON) {
        behindNextRecon.forEach(world.time::execute);
        behindNextRecon.clear();
      }
    }
    if (withheld.contains(from)) {
      return DROP;
    }
    return scene.oneIn(rarity) ? meddle(from, message) : message;
  }

  /** Plays what some client has sent on a wire of its own, to any instance. */
  void replayAny() {
    if (!clients.isEmpty()) {
      replay(scene.pick(clients));
    }
  }

  /** Counts how the instances answered the replays. */
  void conclude() {
    for (Replay replay : replays) {
      List<MessageType> answers = replay.wire.instance.sentTypes();
      if (replay.opening == MessageType.PUB && answers.contains(MessageType.ACK)) {
        scene.count(Event.REPLAYED_PUBS_ANSWERED);
      } else if (answers.contains(MessageType.ACK)) {
        scene.count(Event.STOLEN_RECONS_ACCEPTED);
      } else if (answers.contains(MessageType.EXP)) {
        scene.count(Event.REPLAYED_RECONS_REFUSED);
      }
    }
  }

  private byte[] meddle(Wire.End from, byte[] message) {
    Wire wire = from.wire();
    switch (scene.random().nextInt(13)) {
      case 0 -> {
        scene.count(Event.DROPS);
        return DROP;
      }
      case 1 -> {
        return forger.garble(message);
      }
      case 2 -> {
        if (scene.oneIn(2)) {
          world.time.execute(from::close);
          world.time.execute(from::reset);
        }
        return forger.truncate(message);
      }
      case 3 -> {
        scene.count(Event.REORDERINGS);
        world.time.after(scene.pause(), () -> from.inject(message));
        return DROP;
      }
      case 4, 5 -> {
        scene.count(Event.DELAYS);
        from.delay(scene.pause());
      }
      case 6 -> {
        scene.count(Event.CUTS);
        scene.<Runnable>pick(List.of(wire::cut, wire::forget, from::reset, from::hideClose)).run();
      }
      case 7 -> {
        // On its own connection, or from any other and in either direction.
        scene.count(Event.REPLAYS);
        from.inject(scene.pick(scene.oneIn(2) ? from.sent : seen));
      }
      case 8 -> wire.instance.inject(forger.answer().encode());
      case 9 -> {
        // The call gets through, and the client hears only a forged refusal.
        withheld.add(wire.instance);
        wire.instance.inject(forger.answer().encode());
      }
      case 10 -> {
        steal(wire);
        return DROP;
      }
      default -> {
        return from.isClient() ? withhold(from) : message;
      }
    }
    return message;
  }

  /** Cuts a client off, and delivers its flight later. */
  private void steal(Wire wire) {
    scene.count(Event.CUTS);
    wire.cut();
    world.time.after(scene.spread(19, 31), () -> replay(wire.client));
  }

  /** Cuts only the client's end, and delivers what it last sent just as it reconnects. */
  private byte[] withhold(Wire.End client) {
    scene.count(Event.DELAYS);
    int first = client.sent.size() - 1;
    withheld.add(client);
    client.hideClose();
    client.reset();
    behindNextRecon.add(() -> client.sent.stream().skip(first).forEach(client::inject));
    return DROP;
  }

  private void replay(Wire.End client) {
    if (client.sent.isEmpty()) {
      return;
    }
    int instance = scene.random().nextInt(world.addresses);
    scene.count(
        instance == client.wire().address ? Event.REPLAYS : Event.REPLAYS_TO_ANOTHER_INSTANCE);
    Wire wire = world.dial(instance);
    replays.add(new Replay(Wire.typeOf(client.sent.get(0)), wire));
    client.sent.stream().limit(8).forEach(wire.client::inject);
  }
}
