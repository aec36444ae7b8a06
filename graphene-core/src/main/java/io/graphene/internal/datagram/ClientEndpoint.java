package io.graphene.internal.datagram;

import org.jspecify.annotations.Nullable;
import io.graphene.internal.crypto.Secret;
import java.util.List;
import io.graphene.internal.mux.Budget;
import java.util.function.Function;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import io.graphene.internal.mux.Link;
import io.graphene.internal.engine.ClientConnection;

/** A client's connections to one address. */
public final class ClientEndpoint extends Endpoint<ClientLink> {
  final InetSocketAddress instance;
  final String name;

  private @Nullable Runnable whenEmpty;

  /** Creates an endpoint, whose name for the instance's address appears in errors. */
  public ClientEndpoint(Port port, InetSocketAddress instance, String name) {
    super(port, new Budget(Budget.defaultLimit() / 4));
    this.instance = instance;
    this.name = name;
  }

  /** Makes a connection. The caller must tell it, later, that it is opened or lost. */
  public ClientConnection connect(Function<Link, ClientConnection> factory) {
    ClientLink link = new ClientLink(this, ByteBuffer.wrap(Secret.randomBytes(8)).getLong());
    links.put(link.id, link);
    return link.drive(factory.apply(link));
  }

  /** Takes the network's word that nothing listens there. Anyone can forge it. */
  public void unreachable(String how) {
    List.copyOf(links.values()).forEach(link -> link.unreachable(how));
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
