package io.graphene.simulation;

import io.graphene.Request;
import io.graphene.Response;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.sim.Machine;
import io.graphene.sim.Tape;
import io.graphene.sim.World;
import io.graphene.simulation.Report.Check;
import io.graphene.simulation.Report.Event;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Opens streams, sends bytes and datagrams both ways, and compares what arrives with them. */
final class Streams {
  private static final long STEP = 20_000_000;

  private final Scene scene;
  private final Map<String, List<Half>> streams = new LinkedHashMap<>();

  Streams(Scene scene) {
    this.scene = scene;
  }

  void open(World.Client client) {
    Request request = Request.of("stream-" + streams.size(), "");
    Half own = new Half();
    own.machine = client;
    streams.put(request.method(), List.of(own, new Half()));
    var _ = client.engine.submit((OutgoingRequest) request, own.tape).thenRun(own::talk);
  }

  /** Takes a request for a stream, on an instance that is the service's own. */
  void accept(InstanceCall call, Machine instance) {
    List<Half> halves = streams.get(call.method());
    scene.require(Check.AUTHENTIC, halves != null, "a stream was opened that no member asked for");
    if (halves == null || halves.get(1).machine != null) {
      scene.require(Check.AT_MOST_ONCE, halves == null, call.method() + " was opened twice");
      call.respond(Response.of(""));
      return;
    }
    Half own = halves.get(1);
    own.machine = instance;
    call.accept(own.tape);
    instance.after(STEP, own::talk);
  }

  boolean haveEnded() {
    return streams.values().stream()
        .flatMap(List::stream)
        .allMatch(half -> half.machine == null || half.machine.isDead() || half.tape.closed);
  }

  void conclude() {
    streams.forEach((name, halves) -> {
      halves.get(0).conclude(name + " at the client", halves.get(1));
      halves.get(1).conclude(name + " at the instance", halves.get(0));
    });
  }

  private final class Half {
    final Tape tape = new Tape();
    final byte[] bytes = scene.bytes(scene.spread(4, 17));
    final List<ByteBuffer> datagrams = new ArrayList<>();
    Machine machine;

    /** Sends a few datagrams, with pauses, and then all of its bytes. */
    void talk() {
      if (tape.closed) {
        return;
      }
      if (tape.stream == null) {
        machine.after(STEP, this::talk);
      } else if (scene.oneIn(6)) {
        tape.play(bytes);
      } else {
        byte[] datagram = scene.bytes(8 + scene.spread(4, 12));
        datagrams.add(ByteBuffer.wrap(datagram));
        tape.stream.sendDatagram(datagram);
        machine.after(scene.spread(19, 31), this::talk);
      }
    }

    void conclude(String name, Half peer) {
      byte[] got = tape.received.toByteArray();
      boolean clean = tape.closed && tape.failure == null;
      int parting = Arrays.mismatch(got, peer.bytes);
      scene.require(
          Check.AUTHENTIC,
          parting < 0 || (parting == got.length && !clean),
          name + " got bytes, or an end, that its peer did not send");
      for (byte[] datagram : tape.datagrams) {
        scene.count(Event.STREAM_DATAGRAMS);
        scene.require(
            Check.AUTHENTIC,
            peer.datagrams.remove(ByteBuffer.wrap(datagram)),
            name + " got a datagram more often than its peer sent it");
      }
      if (tape.closed) {
        scene.count(clean ? Event.CLEAN_STREAMS : Event.CUT_STREAMS);
      }
    }
  }
}
