package io.graphene.benchmarks.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.Suite;
import io.graphene.benchmarks.harness.Child;
import io.graphene.benchmarks.harness.Ends;
import io.graphene.benchmarks.harness.Heap;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A process of the scale benchmark: an instance, or a crowd of its clients. It takes orders. */
public final class Member implements AutoCloseable {

  private static final Request CALL = Request.of("echo", new byte[100]);
  private static final int AT_ONCE = 32;
  private static final int STORM = 256;

  private final Child child;
  private int orders;

  /** What a member can be told to do. Each takes a number and gives one. */
  enum Order {
    /** Starts an instance, and gives its port. */
    SERVE,
    /** Gives the bytes of live heap. */
    WEIGH,
    /** Gives the instance's count of sessions. */
    COUNT,
    /** Makes later orders concern the instance at this port. */
    AIM,
    /** Leaves this many idle sessions at the instance. */
    LEAVE_SESSIONS,
    /** Opens this many connections, and keeps them. */
    HOLD_CONNECTIONS,
    /** Makes full handshakes, 256 at a time, for this many seconds, and gives their count. */
    STORM
  }

  Member(Path folder) throws IOException {

    child = Child.java(Child.MEASURING, Member.class, folder.toString());
  }

  static GrapheneClient.Builder client(Path folder, long port) {
    return Ends.load(folder, Suite.DEFAULT).client(Math.toIntExact(port));
  }

  /** Gives an order, and waits for its result. */
  long ask(Order order, long number) throws IOException {
    return tell(order, number).getAsLong();
  }

  /** Gives an order, and returns what waits for its result. */
  LongSupplier tell(Order order, long number) throws IOException {
    Pattern result = Pattern.compile("(?m)^result " + ++orders + " (\\d+)\\R");
    OutputStream input = child.process().getOutputStream();
    input.write((order + " " + number + "\n").getBytes(UTF_8));
    input.flush();
    return () -> Long.parseLong(child.awaitOutput(result).group(1));
  }

  @Override
  public void close() {
    child.close();
  }

  /** Takes the folder of keys, and obeys its input until that ends. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    // The instance's threads would otherwise outlive a failure, and keep the benchmark waiting.
    Thread.currentThread()
        .setUncaughtExceptionHandler((thread, failure) -> {
          System.err.println("a member failed: " + failure);
          System.exit(1);
        });
    Inside inside = new Inside(Path.of(arguments[0]));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    int count = 0;
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ", 2);
      System.out.println(
          "result "
              + ++count
              + " "
              + inside.obey(Order.valueOf(words[0]), Integer.parseInt(words[1])));
    }

    System.exit(0);
  }

  /** What runs in the process. */
  private static final class Inside {
    private final Path folder;
    private final List<GrapheneClient> held = new ArrayList<>();
    private @Nullable GrapheneServer server;
    private GrapheneClient.Builder clients;

    Inside(Path folder) {
      this.folder = folder;
      this.clients = client(folder, 1);
    }

    long obey(Order order, int number) throws InterruptedException {
      switch (order) {
        case SERVE -> {
          return serve();
        }
        case WEIGH -> {
          return Heap.live();
        }
        case COUNT -> {
          return requireNonNull(server).sessions();
        }
        case STORM -> {
          return storm(System.nanoTime() + SECONDS.toNanos(number));
        }
        case AIM -> clients = client(folder, number);
        // A client with no connection has no way to end its session when it closes.
        case LEAVE_SESSIONS -> visit(ConnectionPolicy.RECONNECT, number, GrapheneClient::close);
        case HOLD_CONNECTIONS -> visit(ConnectionPolicy.KEEP_OPEN, number, held::add);
      }
      return 0;
    }

    private int serve() {
      server =
          Ends.load(folder, Suite.DEFAULT)
              .server()
              .handleAsync(CALL.method(), request -> completedFuture(Response.of(request.body())))
              .start();
      return server.port();
    }

    private void visit(ConnectionPolicy policy, int count, Consumer<GrapheneClient> afterwards) {
      clients.connectionPolicy(policy);
      for (int left = count; left > 0; left -= AT_ONCE) {
        List<GrapheneClient> group =
            Stream.generate(clients::build).limit(Math.min(left, AT_ONCE)).toList();
        group.stream()
            .map(client -> client.sendAsync(CALL))
            .toList()
            .forEach(CompletableFuture::join);
        group.forEach(afterwards);
      }
    }

    private long storm(long until) {
      clients.connectionPolicy(ConnectionPolicy.NEW_SESSION);
      List<GrapheneClient> all = Stream.generate(clients::build).limit(STORM).toList();
      LongAdder handshakes = new LongAdder();
      all.stream()
          .map(client -> repeat(client, until, handshakes))
          .toList()
          .forEach(CompletableFuture::join);
      all.forEach(GrapheneClient::close);
      return handshakes.sum();
    }

    private static CompletableFuture<Void> repeat(
        GrapheneClient client, long until, LongAdder count) {
      return client
          .sendAsync(CALL)
          .thenCompose(response -> {
            count.increment();
            return System.nanoTime() - until < 0
                ? repeat(client, until, count)
                : completedFuture(null);
          });
    }
  }
}
