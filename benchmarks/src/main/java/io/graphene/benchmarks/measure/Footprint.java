package io.graphene.benchmarks.measure;

import io.graphene.benchmarks.harness.Heap;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import io.graphene.internal.netty.SharedLoops;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/** Counts what is not time: bytes on the wire, and the heap that a server retains. */
final class Footprint {
  private static final int COUNTED_BATCHES = 4;
  private static final int EARLY_CLIENTS = 40;
  private static final int IDLE_CLIENTS = 400;

  private Footprint() {}

  /** Returns the TCP payload of one call, both ways, through a relay. */
  static double wireBytes(Cell cell) throws IOException, InterruptedException, TimeoutException {
    try (EchoServer server = cell.peer().start(cell.workload());
        Relay relay = new Relay(server.address());
        Caller caller = new Caller(cell, server, relay.address())) {
      long before = settledBytes(cell, relay);
      long calls = 0;
      for (int i = 0; i < COUNTED_BATCHES; i++) {
        calls += caller.callFor(0);
      }
      caller.checkHandshakes(cell.workload());
      return (settledBytes(cell, relay) - before) / (double) calls;
    }
  }

  /** Returns what a server retains for a client that has left, and for one that stays idle. */
  static Results.Memory memory(Peer peer)
      throws IOException, InterruptedException, TimeoutException {
    return new Results.Memory(
        peer, retained(peer, Workload.RECONNECT), retained(peer, Workload.OPEN));
  }

  private static long settledBytes(Cell cell, Relay relay)
      throws IOException, InterruptedException, TimeoutException {
    if (!cell.workload().keepsConnection()) {
      relay.awaitEnded();
    }
    return relay.bytes();
  }

  /** Each client calls once and is then discarded, so that only the server's side is left. */
  private static double retained(Peer peer, Workload workload)
      throws IOException, InterruptedException, TimeoutException {
    Cell cell = new Cell(peer, workload, 100);
    EchoServer server = peer.start(workload);
    // Keeps the clients' event loop alive from one to the next, and its pools with it.
    var _ = SharedLoops.acquire();
    try (Relay relay = new Relay(server.address())) {
      long growth;
      try (server) {
        visit(cell, server, relay, EARLY_CLIENTS);
        long before = idleHeap(peer);
        visit(cell, server, relay, IDLE_CLIENTS);
        growth = idleHeap(peer) - before;
      }
      double each = growth / (double) IDLE_CLIENTS;
      return workload.keepsConnection() ? each - parkedSocketBytes(relay) : each;
    } finally {
      SharedLoops.release();
    }
  }

  private static double parkedSocketBytes(Relay relay) throws IOException, InterruptedException {
    long withSockets = Heap.live();
    relay.dropParked();
    return (withSockets - Heap.live()) / (double) (EARLY_CLIENTS + IDLE_CLIENTS);
  }

  private static void visit(Cell cell, EchoServer server, Relay relay, int clients)
      throws IOException, InterruptedException, TimeoutException {
    for (int i = 0; i < clients; i++) {
      Caller caller = new Caller(cell, server, relay.address());
      if (cell.workload().keepsConnection()) {
        relay.park();
      } else {
        relay.awaitEnded();
      }
      caller.close();
    }
  }

  /**
   * Waits first, if the peer's sessions and connections shrink once they have been idle for a
   * while.
   */
  private static long idleHeap(Peer peer) throws InterruptedException {
    if (peer.isGraphene()) {
      Thread.sleep(Heap.UNTIL_IDLE.toMillis());
    }
    return Heap.live();
  }
}
