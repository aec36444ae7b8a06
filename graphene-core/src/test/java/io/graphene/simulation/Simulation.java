package io.graphene.simulation;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.trust.Credentials;
import io.graphene.sim.Net;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import io.graphene.simulation.Calls.Caller;
import io.graphene.simulation.Report.Check;
import io.graphene.simulation.Report.Event;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One seed: a few instances and clients work under attack while processes crash, then the adversary
 * leaves and everything must come to rest. It runs inside a {@link Variant}.
 */
public final class Simulation {
  private static final int MOVES = 50;

  /** Past the adversary's longest delay, and an instance's longest downtime. */
  private static final Duration AFTERMATH = Duration.ofSeconds(20);

  /** Past the time that an instance takes to notice silence, and then lingers. */
  private static final Duration SILENCE = Duration.ofSeconds(60);

  private final Scene scene;
  private final World world;
  private final SuiteSpec suite;
  private final Suite.Signing[] rootKeys;
  private final int instances;
  private final Calls calls;
  private final Streams streams;
  private final WireAdversary onWires;
  private final DatagramAdversary onDatagrams;
  private final List<Caller> callers = new ArrayList<>();

  private Simulation(long seed, Report report) {
    // Random's first draws are alike for neighbouring seeds.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    suite = seed % 25 == 0 ? SuiteSpec.DIVERSE_2 : SuiteSpec.DEFAULT;
    rootKeys = suite.rootKeys().toArray(Suite.Signing[]::new);
    world = new World(random.nextLong(), rootKeys);
    scene = new Scene(world, random, report);
    Probes.watch(scene);
    instances = 1 + random.nextInt(3);
    calls = new Calls(scene);
    streams = new Streams(scene);
    onWires = new WireAdversary(scene, scene.pick(List.of(5, 12, 40)));
    onDatagrams = new DatagramAdversary(scene, scene.pick(List.of(4, 12, 50)));
  }

  /** Runs one seed. */
  public static Report run(long seed) {
    Report report = new Report();
    Simulation simulation = new Simulation(seed, report);
    try {
      simulation.start();
      simulation.attack();
      simulation.calmDown();
      simulation.shutDown();
    } catch (RuntimeException | AssertionError e) {
      simulation.scene.require(Check.RECOVERS, false, e + " in " + List.of(e.getStackTrace()));
    }
    return report;
  }

  private void start() {
    world.admission = new Admission("prod/checkout"::equals, Set.of(suite), true, false);
    world.lifetime = Duration.ofSeconds(scene.pick(List.of(8, 20, 3600)));
    world.maxSessions = scene.oneIn(8) ? 3 : 100;
    world.addresses = instances;
    world.dispatch = this::dispatch;
    world.workers = task -> world.time.after(scene.spread(10, 22), task);
    world.tap = onWires;
    world.net.drop = onDatagrams;
    world.net.jitter = Duration.ofMillis(scene.pick(List.of(0, 0, 3)));
    if (scene.oneIn(5)) {
      // One of the clients' addresses leads to a thief of the sealing key.
      world.otherKeys.put(world.addresses++, impostorOf(world.instanceKeys, world.clientKeys));
    }
    IntStream.range(0, world.addresses).forEach(world::instance);
    for (int count = 1 + scene.random().nextInt(3); count > 0; count--) {
      callers.add(newCaller(world.clientKeys));
    }
  }

  private void attack() {
    int slowest = scene.random().nextInt(28, 35);
    for (int i = 0; i < MOVES; i++) {
      move(scene.random().nextInt(callers.size()));
      world.time.pass(Duration.ofNanos(scene.oneIn(3) ? 0 : scene.spread(slowest - 10, slowest)));
    }
  }

  private void move(int who) {
    Caller caller = callers.get(who);
    switch (scene.random().nextInt(64)) {
      case 0 -> stop(world.instance(scene.random().nextInt(instances)));
      case 1 -> {
        scene.count(Event.CLIENT_CRASHES);
        caller.client().kill();
        callers.set(who, newCaller(world.clientKeys));
      }
      case 2 -> {
        if (caller.client().host != null) {
          scene.count(Event.ADDRESS_CHANGES);
          caller.client().host.moveTo(Net.address(100 + who, scene.random().nextInt(1, 30_000)));
        }
      }
      case 3 -> callAsImpostor();
      case 4, 5, 6 -> onWires.replayAny();
      case 7, 8, 9 -> onDatagrams.replayAny();
      case 10, 11, 12, 13 -> streams.open(caller.client());
      default -> calls.makeAny(caller);
    }
  }

  private void calmDown() {
    world.tap = Wire.Tap.NONE;
    world.net.drop = datagram -> false;
    world.time.pass(AFTERMATH);
    for (int i = 0; i < SILENCE.toSeconds() && !(calls.haveEnded() && streams.haveEnded()); i++) {
      world.time.pass(Duration.ofSeconds(1));
    }
    scene.require(Check.ENDS, calls.haveEnded(), "a call never ended");
    scene.require(Check.ENDS, streams.haveEnded(), "a stream never ended");
    for (Caller caller : callers) {
      String failure = failureOfACall(caller);
      if (!failure.isEmpty() && !world.otherKeys.isEmpty()) {
        // A call gives up at an impostor's address if the others were full just then.
        world.time.pass(AFTERMATH);
        failure = failureOfACall(caller);
      }
      scene.require(Check.RECOVERS, failure.isEmpty(), "a call in peace failed: " + failure);
    }
  }

  private String failureOfACall(Caller caller) {
    return world.time.await(
        calls.makePlain(caller).handle((response, why) -> why == null ? "" : why.toString()));
  }

  private void shutDown() {
    callers.forEach(caller -> caller.client().engine.close());
    world.time.pass(SILENCE);
    calls.conclude();
    streams.conclude();
    onWires.conclude();
    for (int number = 0; number < instances; number++) {
      World.Instance instance = world.instance(number);
      long held = instance.engine.bufferedBytes() + instance.host.endpoint.bufferedBytes();
      scene.require(Check.RECOVERS, held == 0, "an idle instance holds " + held + " bytes");
    }
    scene.require(Check.RECOVERS, !world.endings.contains(Reason.INTERNAL), "an instance faulted");
    scene.report().count(Event.HANDSHAKES, world.handshakes);
    scene.report().count(Event.RECONS, world.reconnections);
    scene
        .report()
        .count(Event.TAMPERING_NOTICED, Collections.frequency(world.endings, Reason.TAMPERED));
  }

  private void dispatch(World.Instance instance, InstanceCall call) {
    if (world.otherKeys.containsKey(instance.number)) {
      scene.require(Check.AUTHENTIC, false, "a client took an impostor for the service");
      call.respond(Response.of("forged"));
      return;
    }
    if (scene.oneIn(5)) {
      // It waits for a thread, while its connection may be cut and its client ask about it.
      instance.host.after(scene.spread(19, 30), () -> handle(instance, call));
    } else {
      handle(instance, call);
    }
  }

  private void handle(World.Instance instance, InstanceCall call) {
    if (!call.begin()) {
      return;
    }
    if (call.isStream()) {
      streams.accept(call, instance.host);
    } else {
      calls.run(call);
    }
  }

  private void stop(World.Instance instance) {
    Runnable crash =
        () -> {
          scene.count(Event.INSTANCE_CRASHES);
          instance.crash(scene.oneIn(2), scene.spread(19, 32));
        };
    if (scene.oneIn(3)) {
      scene.count(Event.DRAINS);
      instance.engine.drain();
      instance.host.after(scene.random().nextLong(SECONDS.toNanos(12)), crash);
    } else {
      instance.host.execute(crash);
    }
  }

  private Caller newCaller(FakeDirectory keys) {
    Proposal proposal = new Proposal(World.SERVICE, suite, scene.oneIn(2));
    ConnectionPolicy policy =
        scene.oneIn(10)
            ? ConnectionPolicy.NEW_SESSION
            : scene.pick(List.of(ConnectionPolicy.KEEP_OPEN, ConnectionPolicy.RECONNECT));
    world.udp = scene.oneIn(2);
    return new Caller(world.client(keys, proposal, policy), proposal);
  }

  private void callAsImpostor() {
    World.Client impostor = newCaller(impostorOf(world.clientKeys, world.instanceKeys)).client();
    var _ =
        impostor
            .start(Request.of("forged", "").timeout(Duration.ofSeconds(2)))
            .whenComplete((response, failure) -> {
              if (failure instanceof GrapheneException why
                  && why.reason() == Reason.BAD_SIGNATURE) {
                scene.count(Event.IMPOSTORS_REFUSED);
              }
            });
  }

  /** Returns someone with a member's record and sealing key, but other root keys. */
  private FakeDirectory impostorOf(FakeDirectory member, FakeDirectory peer) {
    Credentials own = FakeDirectory.credentials("impostor", rootKeys);
    FakeDirectory keys =
        new FakeDirectory(
            new Credentials(member.self().record(), own.keys()), member.sealingSecret());
    keys.learn(peer);
    return keys;
  }
}
