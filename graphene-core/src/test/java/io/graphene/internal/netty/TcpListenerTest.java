package io.graphene.internal.netty;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.internal.engine.InstanceEngine;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.World;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class TcpListenerTest {
  private final InstanceEngine engine = new World().instance();

  @Test
  void pastTheBoundOnPendingConnectionsTheOldestGivesWay() throws IOException {
    TcpListener listener = new TcpListener(engine, new Address("127.0.0.1", 0), 1, 2);
    try (Socket oldest = connect(listener);
        Socket middle = connect(listener);
        Socket newest = connect(listener)) {
      assertThat(oldest.getInputStream().read()).isEqualTo(-1);

      for (Socket socket : List.of(middle, newest)) {
        socket.getOutputStream().write(Message.Recon.probe().encode());
        Message answer = Message.decode(Slice.of(socket.getInputStream().readAllBytes()));
        assertThat(((Message.Exp) answer).health()).isEqualTo(Health.READY);
        socket.shutdownOutput();
      }
      Awaitility.await().until(() -> listener.openSockets() == 0);
    } finally {
      listener.close();
    }
  }

  @Test
  void pastTheBoundOnTheBytesOfPendingConnectionsTheOldestGivesWay() throws IOException {
    byte[] pub = new Message.Pub(1, new byte[59_000]).encode();
    TcpListener listener = new TcpListener(engine, new Address("127.0.0.1", 0), 1, 10_000);
    List<Socket> crowd = new ArrayList<>();
    try {
      while (crowd.size() * 59_000L < Limits.STRANGERS_BYTES + (1 << 20)) {
        crowd.add(connect(listener));
        crowd.get(crowd.size() - 1).getOutputStream().write(pub, 0, 59_000);
      }

      byte[] refusal = new Message.ClearErr(Reason.OVERLOADED).encode();
      assertThat(crowd.get(0).getInputStream().readNBytes(refusal.length)).isEqualTo(refusal);
    } finally {
      for (Socket socket : crowd) {
        socket.close();
      }
      listener.close();
    }
  }

  @Test
  void aPortInUseIsOneClearLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Address address = new Address("127.0.0.1", taken.getLocalPort());

      assertThat(failureOf(() -> new TcpListener(engine, address, 1, 1)))
          .hasMessage(
              "cannot listen on "
                  + address
                  + ": address already in use; choose another address or port");
    }
  }

  private static Socket connect(TcpListener listener) throws IOException {
    Socket socket = new Socket(listener.address().getAddress(), listener.address().getPort());
    socket.setSoTimeout(30_000);
    return socket;
  }
}
