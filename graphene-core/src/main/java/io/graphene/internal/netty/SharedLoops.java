package io.graphene.internal.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import org.jspecify.annotations.Nullable;

/** The event loops that all of a process's clients share. They stop with the last client. */
public final class SharedLoops {
  private static @Nullable EventLoopGroup group;
  private static int users;

  private SharedLoops() {}

  /** Returns a loop, which stays alive until a matching {@link #release}. */
  public static synchronized EventLoop acquire() {
    if (group == null) {
      group = Transport.newGroup("graphene-client", Transport.defaultThreads(), true);
    }
    users++;
    return group.next();
  }

  /** Gives a loop back. */
  public static synchronized void release() {
    if (--users == 0 && group != null) {
      var _ = group.shutdownGracefully(100, 2000, MILLISECONDS);
      group = null;
    }
  }
}
