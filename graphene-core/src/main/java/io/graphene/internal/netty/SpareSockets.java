package io.graphene.internal.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import org.jspecify.annotations.Nullable;

/**
 * Making and closing its socket costs a quarter of a reconnecting call. So a client that reconnects
 * often does both while a call is with the instance. It holds one spent socket and one fresh one at
 * most, until {@link #release}.
 */
final class SpareSockets implements ChannelFactory<Channel> {
  private final ChannelFactory<Channel> maker;
  private @Nullable Channel spent;
  private @Nullable Channel fresh;

  SpareSockets(ChannelFactory<Channel> maker) {
    this.maker = maker;
  }

  @Override
  public Channel newChannel() {
    Channel ready = fresh;
    fresh = null;
    return ready == null ? maker.newChannel() : ready;
  }

  /** Keeps a socket that has nothing more to carry. */
  void keep(Channel socket) {
    closeSpent();
    // Otherwise Netty closes it as soon as the instance's FIN arrives.
    socket.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    spent = socket;
  }

  /** Trades the spent socket, if there is one, for a fresh one. */
  void renew() {
    if (closeSpent() && fresh == null) {
      try {
        fresh = maker.newChannel();
      } catch (ChannelException noDescriptorLeft) {
        // The next connection tries again, and reports it.
      }
    }
  }

  /** Closes both. */
  void release() {
    closeSpent();
    if (fresh != null) {
      fresh.unsafe().closeForcibly();
      fresh = null;
    }
  }

  private boolean closeSpent() {
    Channel socket = spent;
    if (socket == null) {
      return false;
    }
    spent = null;
    var _ = socket.close();
    return true;
  }
}
