package io.graphene.benchmarks.measure;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Handshakes;
import io.graphene.benchmarks.peers.Workload;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Makes a cell's calls with one client, and checks every response. */
public final class Caller implements AutoCloseable {
  private static final long PATIENCE = SECONDS.toNanos(30);

  private final EchoServer server;
  private final EchoClient client;
  private final Workload workload;
  private final byte[] body;
  private final Handshakes before;
  private long calls;

  /** Makes one call, after which the client has a session. */
  Caller(Cell cell, EchoServer server, InetSocketAddress address) {
    this(cell.workload(), cell.size(), server, address);
  }

  /** Makes one call with a body of this size, after which the client has a session. */
  public Caller(Workload workload, int size, EchoServer server, InetSocketAddress address) {
    this.server = server;
    this.client = server.newClient(address);
    this.workload = workload;
    this.body = new byte[size];
    new Random(size).nextBytes(body);
    check(client.call(body).orTimeout(PATIENCE, NANOSECONDS).join());
    this.before = server.handshakes();
  }

  /** Calls for this long, and at least once. Returns the count of calls. */
  public long callFor(long nanos) {
    long end = System.nanoTime() + nanos;
    long made = 0;
    if (workload.blocks()) {
      do {
        check(client.callAndWait(body));
        made++;
      } while (System.nanoTime() - end < 0);
    } else {
      made = new Batch(end).run(nanos + PATIENCE);
    }
    calls += made;
    return made;
  }

  /** Fails unless the calls so far made just the handshakes that a workload needs. */
  public void checkHandshakes(Workload expected) {
    Handshakes seen = server.handshakes().since(before);
    if (!seen.equals(expected.handshakes(calls))) {
      throw new IllegalStateException(calls + " calls of workload " + expected + " made " + seen);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private void check(byte @Nullable [] response) {
    if (!Arrays.equals(response, body)) {
      throw new IllegalStateException("a response differs from its request");
    }
  }

  /** Each response starts the next call on the event loop, so no change of thread is timed. */
  private final class Batch implements BiConsumer<byte[], Throwable> {
    private final long end;
    private final AtomicLong answered = new AtomicLong();
    private final AtomicInteger chains = new AtomicInteger(workload.inFlight());
    private final CompletableFuture<Long> done = new CompletableFuture<>();

    Batch(long end) {
      this.end = end;
    }

    long run(long timeout) {
      for (int i = 0; i < workload.inFlight(); i++) {
        var _ = client.call(body).whenComplete(this);
      }
      return done.orTimeout(timeout, NANOSECONDS).join();
    }

    @Override
    public void accept(byte @Nullable [] response, @Nullable Throwable failure) {
      if (failure != null) {
        done.completeExceptionally(failure);
        return;
      }
      try {
        check(response);
        answered.incrementAndGet();
        if (System.nanoTime() - end < 0) {
          var _ = client.call(body).whenComplete(this);
        } else if (chains.decrementAndGet() == 0) {
          done.complete(answered.get());
        }
      } catch (RuntimeException e) {
        done.completeExceptionally(e);
      }
    }
  }
}
