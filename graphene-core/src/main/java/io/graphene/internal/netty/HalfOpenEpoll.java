package io.graphene.internal.netty;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;

/**
 * Netty's epoll handler, made safe for sockets whose input has ended.
 *
 * <p>Such a socket waits for no event. Netty 4.2.16 to 4.2.21 then take it out of the epoll set and
 * never put it back, so the next write that has to wait fails with ENOENT. Here it stays in the
 * set, edge-triggered so that a hang-up cannot make the loop spin.
 */
final class HalfOpenEpoll extends ForwardingIoHandler {
  private HalfOpenEpoll(IoHandler epoll) {
    super(epoll);
  }

  static IoHandlerFactory newFactory() {
    IoHandlerFactory factory = EpollIoHandler.newFactory();
    return executor -> new HalfOpenEpoll(factory.newHandler(executor));
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new Registration(super.register(handle));
  }

  private record Registration(IoRegistration real) implements IoRegistration {
    @Override
    public long submit(IoOps ops) {
      boolean none = ops instanceof EpollIoOps events && events.value() == 0;
      return real.submit(none ? EpollIoOps.EPOLLET : ops);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Netty's.
    public <T> T attachment() {
      return real.attachment();
    }

    @Override
    public boolean isValid() {
      return real.isValid();
    }

    @Override
    public boolean cancel() {
      return real.cancel();
    }
  }
}
