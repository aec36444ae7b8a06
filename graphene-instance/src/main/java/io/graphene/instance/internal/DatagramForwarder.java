package io.graphene.instance.internal;

import io.graphene.DatagramFlow;
import io.graphene.Reason;
import io.graphene.client.internal.stream.Flow;
import io.graphene.instance.TunnelTarget;
import io.graphene.internal.call.Failures;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.netty.HostLookup;
import io.graphene.internal.netty.LoopDriver;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.netty.UdpSocket;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.event.Level;

/** The instance's end of UDP tunnels. Each flow has a socket of its own towards the target. */
final class DatagramForwarder {
  /** The most flows at once, or a quarter of the sockets that the process can spare. */
  private static final int MAX_FLOWS = 16_384;

  private static final ThrottledLog LOG = new ThrottledLog(TunnelTarget.class);

  private final Forwarding target;
  private final HostLookup host;
  private final long limit = Math.min(MAX_FLOWS, Transport.spareSockets() / 4);
  private final AtomicInteger flows = new AtomicInteger();

  /**
   * Checks where the target is.
   *
   * @throws GrapheneException if it is not on loopback and must be
   */
  DatagramForwarder(Forwarding target) {
    this.target = target;
    this.host = new HostLookup(target.address(), Resolver.SYSTEM);
    InetSocketAddress first = host.next().exceptionally(unknown -> null).join();
    if (first != null) {
      target.checkPlace(first);
    }
  }

  void forward(InstanceCall call) {
    var _ =
        host.next()
            .thenApply(target::checkPlace)
            .whenCompleteAsync(
                (address, failure) -> {
                  if (failure != null) {
                    refuse(call, Failures.typed(failure).getMessage());
                  } else if (flows.get() >= limit) {
                    String full = "UDP flows are at their limit of " + limit + "; try again";
                    call.fail(new Refusal(Reason.OVERLOADED, full), false);
                  } else {
                    new Leg(call, address).open(call);
                  }
                },
                call.driver());
  }

  private void refuse(InstanceCall call, String why) {
    warn(why);
    call.fail(new Refusal(Reason.UNREACHABLE, "cannot reach its target"), false);
  }

  private void warn(String why) {
    LOG.log(Level.WARN, () -> "cannot reach the UDP target " + target.address() + ": " + why);
  }

  private final class Leg implements UdpSocket.Receiver {
    private final Flow flow;
    private final UdpSocket socket;

    Leg(InstanceCall call, InetSocketAddress address) {
      socket = UdpSocket.connect(((LoopDriver) call.driver()).loop(), address, this);
      UdpSocket.Sender sender = socket.sender();
      flow =
          new Flow(
              call.driver(),
              call.method(),
              call.headers(),
              (_, bytes) -> sender.sendNow(Slice.of(bytes), address));
    }

    void open(InstanceCall call) {
      Throwable failure = socket.failure();
      if (failure != null) {
        socket.close();
        refuse(call, Transport.describe(failure));
        return;
      }
      flows.incrementAndGet();
      var _ =
          flow.ended()
              .whenComplete((done, failed) -> {
                flows.decrementAndGet();
                socket.close();
              });
      call.accept(flow);
    }

    @Override
    public void receive(Slice datagram, InetSocketAddress from) {
      if (datagram.length() <= DatagramFlow.MAX_SIZE) {
        flow.send(datagram.copy());
      }
    }

    @Override
    public void failed(Throwable cause) {
      host.failed();
      warn(UdpSocket.isRefusal(cause) ? "nothing listens there" : Transport.describe(cause));
      // The sender's next datagram opens a new flow, which tries the host's next address.
      flow.close();
    }
  }
}
