package io.graphene.internal.netty;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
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
record HalfOpenEpoll(IoHandler epoll) implements IoHandler {
  static IoHandlerFactory newFactory() {
    IoHandlerFactory factory = EpollIoHandler.newFactory();
    return executor -> new HalfOpenEpoll(factory.newHandler(executor));
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new Registration(epoll.register(handle));
  }

  @Override
  public void initialize() {
    epoll.initialize();
  }

  @Override
  public int run(IoHandlerContext context) {
    return epoll.run(context);
  }

  @Override
  public void prepareToDestroy() {
    epoll.prepareToDestroy();
  }

  @Override
  public void destroy() {
    epoll.destroy();
  }

  @Override
  public void wakeup() {
    epoll.wakeup();
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return epoll.isCompatible(type);
  }

  private record Registration(IoRegistration real) implements IoRegistration {
    @Override
    public long submit(IoOps ops) {
      return real.submit(EpollIoOps.NONE.equals(ops) ? EpollIoOps.EPOLLET : ops);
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
