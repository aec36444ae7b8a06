package io.graphene.internal.netty;

import io.graphene.internal.engine.ClientEngine;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.engine.Network;
import io.graphene.internal.handshake.Party;
import io.netty.channel.Channel;
import io.netty.util.concurrent.PromiseCombiner;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs one {@link ClientEngine} on one of the shared event loops. */
public abstract sealed class LoopClient extends LoopDriver implements Network
    permits TcpClient, UdpClient {
  final List<HostLookup> hosts;

  private final ClientEngine engine;
  private final Alarm alarm = new Alarm(loop(), this::wake);

  LoopClient(Party party, ClientSettings settings, List<Address> addresses, Resolver resolver) {
    super(SharedLoops.acquire());
    this.hosts = addresses.stream().map(address -> new HostLookup(address, resolver)).toList();
    this.engine = new ClientEngine(party, settings, this);
  }

  public final ClientEngine engine() {
    return engine;
  }

  /** Has every connection check its standing now, not at its next tick. */
  public final void tickNow() {
    execute(engine::tick);
  }

  /** Closes the engine and, once its last words have left, gives the loop back. Call it once. */
  public final CompletableFuture<Void> close() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    execute(() -> {
      engine.close();
      alarm.cancel();
      PromiseCombiner all = new PromiseCombiner(loop());
      windDown().forEach(socket -> all.add(socket.closeFuture()));
      all.finish(loop().<Void>newPromise().addListener(closed -> done.complete(null)));
    });
    return done.whenComplete((closed, failure) -> SharedLoops.release());
  }

  @Override
  public final int addresses() {
    return hosts.size();
  }

  @Override
  public final void wakeAt(long time) {
    alarm.setBy(time);
  }

  /** Has each socket close when it has said its last, and returns them. */
  abstract List<Channel> windDown();

  void wake() {
    engine.tick();
  }
}
