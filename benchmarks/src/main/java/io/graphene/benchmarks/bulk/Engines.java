package io.graphene.benchmarks.bulk;

import static java.util.Objects.requireNonNull;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.client.internal.Directories;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.ClientConnection;
import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.engine.Connection;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.InstanceSettings;
import io.graphene.internal.engine.Network;
import io.graphene.internal.handshake.Admission;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.mux.Link;
import io.graphene.internal.wire.Slice;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A real client engine and instance engine on one thread, with no sockets, so that protecting a
 * message and opening it can each be timed while the other cores are free.
 */
final class Engines implements Network {
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final Pipe up = new Pipe();
  private final Pipe down = new Pipe();
  private final InstanceEngine instance;
  private final ClientEngine client;

  /** The nanoseconds that one request took to hash, sign and seal, and to open and verify. */
  record Times(long protect, long open) {}

  Engines(SuiteSpec suite) {
    Identity service = Identity.generate("bench/service");
    Identity caller = Identity.generate("bench/caller");
    TrustAnchor pins = TrustAnchor.pinning(service, caller);
    instance =
        new InstanceEngine(
            new Party(Directories.open(service, pins), Clock.systemUTC(), this),
            InstanceSettings.of(new Admission(name -> true, Set.of(suite), false, false)),
            call -> call.respond(Response.of(call.body().length, new byte[0])));
    client =
        new ClientEngine(
            new Party(Directories.open(caller, pins), Clock.systemUTC(), this),
            ClientSettings.of(
                new Proposal(service.name(), suite, true), ConnectionPolicy.KEEP_OPEN),
            this);
    finish(client.submit(OutgoingRequest.of("warm", new byte[0]), null), 0);
  }

  Times send(byte[] body) {
    long start = System.nanoTime();
    CompletableFuture<Response> call = client.submit(OutgoingRequest.of("bulk", body), null);
    runTasks();
    long sealed = System.nanoTime();
    up.deliverTo(down);
    long opened = System.nanoTime();
    finish(call, body.length);
    return new Times(sealed - start, opened - sealed);
  }

  @Override
  public int addresses() {
    return 1;
  }

  @Override
  public ClientConnection connect(int address, Function<Link, ClientConnection> factory) {
    ClientConnection connection = factory.apply(up);
    up.owner = connection;
    down.owner = instance.accept(this, down);
    execute(connection::opened);
    return connection;
  }

  @Override
  public void wakeAt(long time) {}

  @Override
  public long now() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  private void finish(CompletableFuture<Response> call, int length) {
    for (int trip = 0; trip < 4 && !call.isDone(); trip++) {
      runTasks();
      up.deliverTo(down);
      runTasks();
      down.deliverTo(up);
    }
    if (!call.isDone() || call.join().status() != length) {
      throw new IllegalStateException("the instance did not verify the whole body");
    }
  }

  private void runTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  /** Holds one direction's bytes, as a socket's buffer would. */
  private final class Pipe implements Link {
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(17 << 20);
    @Nullable Connection owner;

    void deliverTo(Pipe other) {
      requireNonNull(other.owner).receive(bytes.flip());
      bytes.clear();
    }

    @Override
    public void send(Slice message) {
      bytes.put(message.array(), message.offset(), message.length());
    }

    @Override
    public boolean isWritable() {
      return true;
    }

    @Override
    public void requestFlush() {
      execute(() -> requireNonNull(owner).flush());
    }

    @Override
    public void close() {
      throw new IllegalStateException("the connection ended");
    }

    @Override
    public void abort() {
      close();
    }

    @Override
    public String remote() {
      return "memory";
    }
  }
}
