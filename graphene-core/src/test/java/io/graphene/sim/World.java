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
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One instance and its clients, on simulated wires in virtual time. */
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
  public Admission admission =
      new Admission("prod/checkout"::equals, Set.of(SuiteSpec.DEFAULT), true, false);
  public Duration lifetime = Duration.ofHours(1);
  public int maxSessions = 100;
  public long maxBuffered = 256 << 20;
  public Duration clientClockError = Duration.ZERO;
  public int handshakes;
  public boolean reachable = true;

  /** Whether the test plays the instance itself, through each wire's inbox. */
  public boolean impersonated;

  /** Whether clients made from now on use {@link #net} instead of wires. */
  public boolean udp;

  public final Net net;

  private final Random random;
  private final List<Connection> accepted = new ArrayList<>();
  private InstanceEngine instance;

  public World() {
    this(1);
  }

  public World(long seed, Suite.Signing... rootKeys) {
    random = new Random(seed);
    net = new Net(time, random);
    clientKeys = new FakeDirectory("prod/checkout", rootKeys);
    instanceKeys = new FakeDirectory(SERVICE, rootKeys);
    FakeDirectory.introduce(clientKeys, instanceKeys);
    tickInstance();
  }

  public static Request request(String body) {
    return Request.of("echo", body);
  }

  /** Returns the instance, which starts with the settings above when it is first needed. */
  public InstanceEngine instance() {
    if (instance == null) {
      EventListener events =
          new EventListener() {
            @Override
            public void handshake(Reason failure) {
              handshakes += failure == null ? 1 : 0;
            }

            @Override
            public void connectionEnded(Reason reason) {
              endings.add(reason);
            }
          };
      instance =
          new InstanceEngine(
              party(instanceKeys, () -> Duration.ZERO),
              new InstanceSettings(
                  admission, lifetime, Limits.DEFAULT_MAX_BODY, maxSessions, maxBuffered, events),
              call -> {
                if (call.begin()) {
                  ran.add(call);
                  handler.accept(call);
                }
              });
      net.serve(instance);
    }
    return instance;
  }

  /** Returns the handshake's side of an instance, for a test that plays the rest. */
  public Responder responder() {
    return new Responder(
        party(instanceKeys, () -> Duration.ZERO),
        admission,
        Terms.withNewRoute(lifetime, Limits.DEFAULT_MAX_BODY));
  }

  /** Kills the instance, and with it every session. The next connection finds a new one. */
  public void crash() {
    wires.forEach(Wire::cut);
    instance = null;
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
    return new Client(clientKeys, ClientSettings.of(proposal, policy));
  }

  public Client client(FakeDirectory keys, Proposal proposal) {
    return new Client(keys, ClientSettings.of(proposal, ConnectionPolicy.KEEP_OPEN));
  }

  /** Opens a wire to the instance whose client end the test works itself. */
  public Wire dial() {
    Wire wire = new Wire(time, random, () -> tap);
    wires.add(wire);
    if (!impersonated) {
      accepted.add(wire.instance.drive(instance().accept(time, wire.instance)));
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

  private void tickInstance() {
    accepted.forEach(Connection::tick);
    if (instance != null) {
      net.instance().tick();
    }
    time.after(Limits.TICK, this::tickInstance);
  }

  /** A client's engine, and the network under it. */
  public final class Client implements Network {
    public final ClientEngine engine;
    private final ClientEndpoint datagrams = udp ? net.newClient() : null;
    private Long wakeDue;

    Client(FakeDirectory keys, ClientSettings settings) {
      engine = new ClientEngine(party(keys, () -> clientClockError), settings, this);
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
      return 1;
    }

    @Override
    public ClientConnection connect(int address, Function<Link, ClientConnection> factory) {
      if (datagrams != null) {
        instance();
        return datagrams.connect(factory, CompletableFuture.completedFuture(Net.INSTANCE));
      }
      Wire wire = reachable ? dial() : new Wire(time, random, () -> tap);
      ClientConnection connection = wire.client.drive(factory.apply(wire.client));
      time.after(
          Wire.LATENCY,
          reachable ? connection::opened : () -> connection.lost(Reason.UNREACHABLE, "refused"));
      return connection;
    }

    @Override
    public void wakeAt(long due) {
      if (wakeDue == null || wakeDue - due > 0) {
        wakeDue = due;
        time.after(
            due - now(),
            () -> {
              if (wakeDue != null && wakeDue == due) {
                wakeDue = null;
                engine.tick();
              }
            });
      }
    }

    @Override
    public long now() {
      return time.now();
    }

    @Override
    public void execute(Runnable task) {
      time.execute(task);
    }
  }
}
