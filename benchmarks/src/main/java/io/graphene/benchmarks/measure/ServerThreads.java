package io.graphene.benchmarks.measure;

import com.sun.management.ThreadMXBean;
import io.graphene.benchmarks.peers.EchoServer;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Tells a server's work from its client's, in one JVM. The server starts in a thread group of its
 * own, which its event loop and all of its workers inherit.
 */
final class ServerThreads {
  // Graphene's other pools, which make keys and hash large bodies, serve a whole process. An echo
  // server asks no more of them than its client does, and is charged half.
  private static final Pattern SHARED =
      Pattern.compile("graphene-(?!client|instance|handshake|handler).*");

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final ThreadGroup group = new ThreadGroup(root(), "server");
  private final Map<Thread, Usage> latest = new HashMap<>();

  /** Nanoseconds of CPU time, and bytes of heap allocated. */
  record Usage(long nanos, long bytes) {}

  EchoServer start(Supplier<EchoServer> server) {
    return CompletableFuture.supplyAsync(server, task -> new Thread(group, task).start()).join();
  }

  /** Returns the server's running total. A thread that has ended counts as it was last seen. */
  Usage usage() {
    Thread[] all = new Thread[1024];
    int count = group.getParent().enumerate(all);
    for (int i = 0; i < count; i++) {
      Thread thread = all[i];
      boolean shared = SHARED.matcher(thread.getName()).matches();
      if (shared || group.equals(thread.getThreadGroup())) {
        int sides = shared ? 2 : 1;
        long nanos = THREADS.getThreadCpuTime(thread.threadId());
        long bytes = THREADS.getThreadAllocatedBytes(thread.threadId());
        if (nanos >= 0 && bytes >= 0) {
          latest.put(thread, new Usage(nanos / sides, bytes / sides));
        }
      }
    }
    return new Usage(
        latest.values().stream().mapToLong(Usage::nanos).sum(),
        latest.values().stream().mapToLong(Usage::bytes).sum());
  }

  private static ThreadGroup root() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }
}
