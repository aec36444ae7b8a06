package io.graphene.benchmarks.wide;

import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** The callers of one cell. Each repeats its call until the meter has had enough. */
final class Callers implements AutoCloseable {
  private static final int CHUNK = 64 * 1024;

  private final Meter meter;
  private final int count;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  /** Something that blocks. */
  interface Step {
    void run() throws IOException, InterruptedException;
  }

  Callers(Meter meter, int count) {
    this.meter = meter;
    this.count = count;
  }

  Meter meter() {
    return meter;
  }

  int count() {
    return count;
  }

  /** Takes something to close at the end, which also ends the calls that are in flight on it. */
  synchronized <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Has one caller make asynchronous calls, each from the end of the last. */
  void chain(Function<byte[], CompletableFuture<byte[]>> call) {
    var _ =
        call.apply(meter.body())
            .thenAccept(response -> {
              meter.echoed(response);
              if (!meter.isOver()) {
                chain(call);
              }
            })
            .exceptionally(failure -> {
              meter.fail(failure);
              return null;
            });
  }

  /** Has one caller repeat a step on a thread of its own. */
  void repeat(Step step) {
    Thread thread =
        Workers.daemons("caller")
            .newThread(() -> {
              try {
                while (!meter.isOver()) {
                  step.run();
                }
              } catch (IOException | InterruptedException | RuntimeException e) {
                meter.fail(e);
              }
            });
    threads.add(thread);
    thread.start();
  }

  /**
   * Has one caller send bodies through a byte stream and read them back, 64 KiB at a time, so that
   * neither direction's buffers can fill. An empty body is sent as one byte.
   */
  void echo(InputStream in, OutputStream out) {
    byte[] body = meter.body();
    byte[] buffer = new byte[Math.min(CHUNK, body.length)];
    repeat(() -> {
      for (int at = 0; at < body.length && !meter.isOver(); at += CHUNK) {
        int length = Math.min(CHUNK, body.length - at);
        out.write(body, at, length);
        out.flush();
        if (in.readNBytes(buffer, 0, length) < length) {
          throw new IOException("the stream ended");
        }
        meter.echoed(at, buffer, length);
      }
    });
  }

  @Override
  public synchronized void close() {
    try {
      while (!owned.isEmpty()) {
        owned.pop().close();
      }
      for (Thread thread : threads) {
        thread.interrupt();
        thread.join(10_000);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
