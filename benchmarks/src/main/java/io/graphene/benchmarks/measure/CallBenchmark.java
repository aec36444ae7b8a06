package io.graphene.benchmarks.measure;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Peer;
import io.graphene.benchmarks.peers.Workload;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Times one cell. An invocation is a batch of calls, and the result {@code call} is for one. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
public class CallBenchmark {
  /** Long enough that waking the event loop for a batch is a thousandth of its time. */
  private static final long BATCH = MILLISECONDS.toNanos(50);

  private static final int FIRST_TIMED_STEP = 1 << 20;

  @Param("GRAPHENE")
  public Peer peer = Peer.GRAPHENE;

  @Param("RECONNECT")
  public Workload workload = Workload.RECONNECT;

  @Param("100")
  public int size;

  /** The longest warm-up. It ends sooner once the JIT has gone quiet. */
  @Param("20000")
  public long warmUpMillis;

  private final ServerThreads threads = new ServerThreads();
  private EchoServer server;
  private Caller caller;
  private int step;

  /** JMH divides an iteration's time by this count. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.OPERATIONS)
  public static class Calls {
    public long call;
  }

  /** Totals for an iteration. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Totals {
    public long calls;
    public long serverNanos;
    public long serverBytes;
    public long compilingMillis;
  }

  @Setup
  @Initializer
  public void start() {
    Turns.take(cell(), 0);
    server = threads.start(() -> peer.start(workload));
    caller = new Caller(cell(), server, server.address());
    Jit.warmUp(warmUpMillis, this::awaitTurn, () -> batch(new Calls(), new Totals()));
    step = FIRST_TIMED_STEP;
  }

  @Setup(Level.Iteration)
  public void awaitTurn() {
    Turns.take(cell(), ++step);
  }

  @Benchmark
  public void batch(Calls operations, Totals totals) {
    long compiled = Jit.millis();
    ServerThreads.Usage before = threads.usage();
    long calls = caller.callFor(BATCH);
    ServerThreads.Usage after = threads.usage();
    operations.call += calls;
    totals.calls += calls;
    totals.serverNanos += after.nanos() - before.nanos();
    totals.serverBytes += after.bytes() - before.bytes();
    totals.compilingMillis += Jit.millis() - compiled;
  }

  @TearDown
  public void stop() {
    try {
      caller.checkHandshakes(workload);
    } finally {
      caller.close();
      server.close();
    }
  }

  private Cell cell() {
    return new Cell(peer, workload, size);
  }

  /** Tells the null checker that JMH calls this method before any other. */
  @interface Initializer {}
}
