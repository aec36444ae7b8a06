package io.graphene.sim;

import io.graphene.ConnectionPolicy;
import io.graphene.EventListener;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.datagram.ClientEndpoint;
import io.graphene.internal.datagram.InstanceEndpoint;
import io.graphene.internal.engine.ClientConnection;
import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.engine.Connection;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.engine.Network;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.handshake.Responder;
import io.graphene.internal.handshake.Terms;
import io.graphene.internal.mux.Link;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The instances of one service and their clients, on simulated wires in virtual time. */
public final class World {
  public static final String SERVICE = "prod/orders";
  public static final Proposal SIGNED = new Proposal(SERVICE, SuiteSpec.DEFAULT, true);
  public static final Proposal UNSIGNED = new Proposal(SERVICE, SuiteSpec.DEFAULT, false);

  public final VirtualTime time = new VirtualTime();
  public final FakeDirectory clientKeys;
  public final FakeDirectory instanceKeys;
  public final List<Wire> wires = new ArrayList<>();

  /** Each call that reached its handler, in order. */
  public final List<InstanceCall> ran = new ArrayList<>();

  /** Why each of the instance's connections ended, in order. */
  public final List<Reason> endings = new ArrayList<>();

  public Executor workers = time;
  public Wire.Tap tap = Wire.Tap.NONE;
  public Consumer<InstanceCall> handler = call -> call.respond(Response.of(call.body()));

  /** Takes each call from an instance's engine. */
  public BiConsumer<Instance, InstanceCall> dispatch = (instance, call) -> run(call);

  public Admission admission =
      new Admission("prod/checkout"::equals, Set.of(SuiteSpec.DEFAULT), true, false);
  public Duration lifetime = Duration.ofHours(1);
  public int maxSessions = 100;
  public long maxBuffered = 256 << 20;
  public Duration clientClockError = Duration.ZERO;
  public int handshakes;
  public int reconnections;
  public boolean reachable = true;

  /** How many addresses a client has. Each leads to the instance of that number. */
  public int addresses = 1;

  /** The keys of any instance that does not use {@link #instanceKeys}, by its number. */
  public final Map<Integer, FakeDirectory> otherKeys = new HashMap<>();

  /** Whether the test plays the instance itself, through each wire's inbox. */
  public boolean impersonated;

  /** Whether clients made from now on use {@link #net} instead of wires. */
  public boolean udp;

  public final Net net;

  private final Random random;
  private final Map<Integer, Instance> instances = new HashMap<>();

  public World() {
    this(1);
  }

  public World(long seed, Suite.Signing... rootKeys) {
    this(seed, new FakeDirectory("prod/checkout", rootKeys), new FakeDirectory(SERVICE, rootKeys));
  }

  public World(long seed, FakeDirectory clientKeys, FakeDirectory instanceKeys) {
    random = new Random(seed);
    net = new Net(time, random);
    this.clientKeys = clientKeys;
    this.instanceKeys = instanceKeys;
    FakeDirectory.introduce(clientKeys, instanceKeys);
    tickInstances();
  }

  public static Request request(String body) {
    return Request.of("echo", body);
  }

  /** Returns the first instance. */
  public InstanceEngine instance() {
    return instance(0).engine;
  }

  /** Returns an instance, which starts with the settings above when it is first needed. */
  public Instance instance(int number) {
    return instances.computeIfAbsent(number, Instance::new);
  }

  /** Returns the handshake's side of an instance, for a test that plays the rest. */
  public Responder responder() {
    return new Responder(
        party(instanceKeys, () -> Duration.ZERO),
        admission,
        Terms.withNewRoute(lifetime, Limits.DEFAULT_MAX_BODY));
  }

  /** Kills the first instance, and with it every session. The next connection finds a new one. */
  public void crash() {
    Instance old = instances.remove(0);
    if (old != null) {
      old.host.kill();
    }
    wires.forEach(Wire::cut);
    if (udp) {
      instance();
    }
  }

  public Client client() {
    return client(ConnectionPolicy.KEEP_OPEN);
  }

  public Client client(ConnectionPolicy policy) {
    return client(SIGNED, policy);
  }

  public Client client(Proposal proposal, ConnectionPolicy policy) {
    return client(clientKeys, proposal, policy);
  }

  public Client client(FakeDirectory keys, Proposal proposal) {
    return client(keys, proposal, ConnectionPolicy.KEEP_OPEN);
  }

  public Client client(FakeDirectory keys, Proposal proposal, ConnectionPolicy policy) {
    return new Client(keys, ClientSettings.of(proposal, policy));
  }

  /** Opens a wire to the first instance, whose client end the test works itself. */
  public Wire dial() {
    return dial(0);
  }

  /** Opens such a wire to any instance. */
  public Wire dial(int instance) {
    Wire wire = new Wire(instance, time, random, () -> tap);
    wires.add(wire);
    if (!impersonated) {
      instance(instance).accept(wire.instance);
    }
    return wire;
  }

  public Wire lastWire() {
    return wires.get(wires.size() - 1);
  }

  public List<String> bodiesRun() {
    return ran.stream().map(InstanceCall::text).toList();
  }

  /** Lets all that is in flight arrive. */
  public void settle() {
    time.pass(Duration.ofMillis(200));
  }

  public Party party(FakeDirectory keys, Supplier<Duration> clockError) {
    Instant start = Instant.parse("2030-01-01T00:00:00Z");
    java.time.InstantSource source = () -> start.plus(time.elapsed()).plus(clockError.get());
    return new Party(keys, source.withZone(ZoneOffset.UTC), task -> workers.execute(task));
  }

  private void run(InstanceCall call) {
    if (call.begin()) {
      ran.add(call);
      handler.accept(call);
    }
  }

  private void tickInstances() {
    List.copyOf(instances.values()).forEach(Instance::tick);
    time.after(Limits.TICK, this::tickInstances);
  }

  /** An instance's engine, which listens on wires and for datagrams. */
  public final class Instance implements EventListener {
    public final int number;
    public final InstanceEngine engine;
    public final Net.Host host;
    private final Map<Wire.End, Connection> accepted = new LinkedHashMap<>();

    Instance(int number) {
      this.number = number;
      engine =
          new InstanceEngine(
              party(otherKeys.getOrDefault(number, instanceKeys), () -> Duration.ZERO),
              new InstanceSettings(
                  admission, lifetime, Limits.DEFAULT_MAX_BODY, maxSessions, maxBuffered, this),
              call -> dispatch.accept(this, call));
      host = net.serve(number, engine);
    }

    public List<Connection> connections() {
      return List.copyOf(accepted.values());
    }

    /** Kills it, and starts another in its place after a while. Its peers may hear nothing. */
    public void crash(boolean silently, long downtime) {
      host.kill();
      accepted.keySet().forEach(end -> end.abandon(silently));
      accepted.clear();
      time.after(
          downtime,
          () -> {
            instances.remove(number, this);
            instance(number);
          });
    }

    @Override
    public void handshake(Reason failure) {
      handshakes += failure == null ? 1 : 0;
    }

    @Override
    public void reconnection(boolean resumed) {
      reconnections += resumed ? 1 : 0;
    }

    @Override
    public void connectionEnded(Reason reason) {
      endings.add(reason);
    }

    private void accept(Wire.End end) {
      if (!host.isDead()) {
        accepted.put(end, end.drive(engine.accept(time, end)));
      }
    }

    private void tick() {
      if (!host.isDead()) {
        accepted.keySet().removeIf(Wire.End::isClosed);
        List.copyOf(accepted.values()).forEach(Connection::tick);
        ((InstanceEndpoint) host.endpoint).tick();
      }
    }
  }

  /** A client's engine, and the network under it. */
  public final class Client extends Machine implements Network {
    public final ClientEngine engine;

    /** Its socket, if it uses datagrams. */
    public final Net.Host host = udp ? net.newClient() : null;

    private final List<Wire.End> ends = new ArrayList<>();

    Client(FakeDirectory keys, ClientSettings settings) {
      super(time);
      engine = new ClientEngine(party(keys, () -> clientClockError), settings, this);
    }

    @Override
    public void kill() {
      super.kill();
      ends.forEach(end -> end.abandon(random.nextBoolean()));
      if (host != null) {
        host.kill();
      }
    }

    public CompletableFuture<Response> start(Request request) {
      return engine.submit((OutgoingRequest) request, null);
    }

    /** Opens a stream, and returns the client's end and then the instance's. */
    public List<Tape> openStream() {
      List<Tape> ends = List.of(new Tape(), new Tape());
      Consumer<InstanceCall> usual = handler;
      handler = call -> call.accept(ends.get(1));
      time.await(engine.submit((OutgoingRequest) request(""), ends.get(0)));
      handler = usual;
      return ends;
    }

    public Response call(Request request) {
      return time.await(start(request));
    }

    public String call(String body) {
      return call(request(body)).text();
    }

    @Override
    public int addresses() {
      return addresses;
    }

    @Override
    public ClientConnection connect(int address, Function<Link, ClientConnection> factory) {
      if (host != null) {
        instance(address);
        return ((ClientEndpoint) host.endpoint)
            .connect(factory, CompletableFuture.completedFuture(Net.addressOf(address)));
      }
      boolean listens = reachable && (impersonated || !instance(address).host.isDead());
      Wire wire = listens ? dial(address) : new Wire(address, time, random, () -> tap);
      ClientConnection connection = wire.client.drive(factory.apply(wire.client));
      ends.add(wire.client);
      after(
          Wire.LATENCY,
          listens ? connection::opened : () -> connection.lost(Reason.UNREACHABLE, "refused"));
      return connection;
    }

    @Override
    void wake() {
      engine.tick();
    }
  }
}
