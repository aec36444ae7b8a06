package io.graphene.internal.datagram;

import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.engine.ClientConnection;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Link;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client's connections to one host. */
public final class ClientEndpoint extends Endpoint<ClientLink> {
  final String name;
  final Runnable addressFailed;

  private @Nullable Runnable whenEmpty;

  /** Creates an endpoint. The host's name appears in errors. */
  public ClientEndpoint(Port port, String name, Runnable addressFailed) {
    super(port, new Budget(Budget.defaultLimit() / 4));
    this.name = name;
    this.addressFailed = addressFailed;
  }

  /** Makes a connection, which starts when its address is known. */
  public ClientConnection connect(
      Function<Link, ClientConnection> factory, CompletableFuture<InetSocketAddress> address) {
    ClientLink link = new ClientLink(this, ByteBuffer.wrap(Secret.randomBytes(8)).getLong());
    ClientConnection connection = link.drive(factory.apply(link));
    add(link);
    var _ =
        address.whenCompleteAsync(
            (found, failure) -> {
              if (failure != null) {
                connection.lost(Reason.UNREACHABLE, Failures.typed(failure).getMessage());
              } else {
                link.path = Path.validated(found);
                connection.opened();
              }
            },
            port);
    return connection;
  }

  /** Returns whether any connection goes to an address. */
  public boolean uses(InetSocketAddress address) {
    return links.values().stream().anyMatch(link -> link.path.address.equals(address));
  }

  /** Takes the network's word that an address cannot be reached. Anyone can forge it. */
  public void unreachable(InetSocketAddress address, String how) {
    List.copyOf(links.values()).stream()
        .filter(link -> link.path.address.equals(address))
        .forEach(link -> link.unreachable(how));
  }

  /** Has the connections to an address that cannot be reached try another as well. */
  public void tryDetour(InetSocketAddress unreachable, InetSocketAddress other) {
    List.copyOf(links.values()).stream()
        .filter(link -> link.path.address.equals(unreachable) && !other.equals(unreachable))
        .forEach(link -> link.tryDetour(other));
  }

  /** Drops the connections that still linger. */
  public void discardAll() {
    List.copyOf(links.values()).forEach(DatagramLink::discard);
  }

  /** Runs a task, perhaps at once, when the last connection has said its last. */
  public void whenEmpty(Runnable task) {
    if (links.isEmpty()) {
      task.run();
    } else {
      whenEmpty = task;
    }
  }

  @Override
  void receiveStranger(Packet packet, int size, InetSocketAddress from) {}

  @Override
  void remove(DatagramLink link) {
    super.remove(link);
    if (links.isEmpty() && whenEmpty != null) {
      port.execute(whenEmpty);
      whenEmpty = null;
    }
  }
}
