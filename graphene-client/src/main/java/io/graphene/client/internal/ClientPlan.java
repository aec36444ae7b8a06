package io.graphene.client.internal;

import io.graphene.EventListener;
import io.graphene.internal.call.QuickLane;
import io.graphene.internal.call.Workers;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.LoopClient;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.TcpClient;
import io.graphene.internal.netty.UdpClient;
import io.graphene.internal.trust.KeyDirectory;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Executor;

/** All that a client's builder settles. Whoever runs the plan must close its directory. */
public record ClientPlan(
    KeyDirectory directory,
    Clock clock,
    ClientSettings settings,
    List<Address> addresses,
    Resolver resolver,
    boolean udp) {
  private static final Executor HANDSHAKES =
      Workers.pool("graphene-handshake", Runtime.getRuntime().availableProcessors(), 10_000);

  /** Returns the client's side of handshakes, on the workers that all clients share. */
  public Party party() {
    return new Party(directory, clock, new QuickLane(HANDSHAKES));
  }

  /** Returns a new engine on its transport, which the caller must close. */
  public LoopClient transport() {
    return udp
        ? new UdpClient(party(), settings, addresses, resolver)
        : new TcpClient(party(), settings, addresses, resolver);
  }

  /** Returns the plan for one of the addresses, with the same directory. */
  public ClientPlan only(Address address, EventListener events) {
    ClientSettings own =
        new ClientSettings(
            settings.proposal(), settings.policy(), settings.timeout(), settings.maxBody(), events);
    return new ClientPlan(directory, clock, own, List.of(address), resolver, udp);
  }
}
