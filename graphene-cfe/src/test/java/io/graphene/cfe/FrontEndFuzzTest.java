package io.graphene.cfe;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.wire.Deframer;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Writer;
import io.graphene.testing.FuzzTarget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * A running front end, before two instances that say their route and then echo. The first byte says
 * where the rest is split. It must go unchanged to the right instance, or get the right refusal.
 */
class FrontEndFuzzTest extends FuzzTarget {
  private final Fleet fleet = new Fleet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private FrontEnd frontEnd;

  FrontEndFuzzTest() {
    super(200, 2);
  }

  @BeforeAll
  void start() throws IOException {
    fleet.own(threads::shutdownNow);
    frontEnd = fleet.frontEnd(instance(1), instance(2));
  }

  @AfterAll
  void stop() {
    fleet.close();
  }

  @Override
  protected List<byte[]> examples() {
    byte[] record = Wire.request(20).encode();
    return List.of(
        tagged(9, new Message.Pub(1, Wire.noise(60)).encode()),
        tagged(2, new Writer().raw(Wire.recon(1).encode()).raw(record).raw(record).toArray()),
        tagged(99, Wire.recon(2).encode()),
        tagged(0, Message.Recon.probe().encode()),
        tagged(1, record));
  }

  @Override
  protected void take(byte[] input) throws IOException {
    byte[] bytes = rest(input);
    Message first;
    try {
      first = new Deframer().next(ByteBuffer.wrap(bytes));
    } catch (GrapheneException e) {
      exchange(bytes, choice(input, 256), wire -> wire.expect(new Message.ClearErr(e.reason())));
      return;
    }
    Expectation expectation;
    if (first instanceof Message.Recon recon && recon.key().isProbe()) {
      expectation = wire -> wire.expect(new Message.Exp(0, Health.READY));
    } else if (first instanceof Message.Recon recon) {
      // An unknown route would wait for a round of probes.
      long route = 2 - (recon.key().route() & 1);
      ByteBuffer.wrap(bytes).putLong(MessageType.HEADER, route);
      expectation = wire -> assertSame(wire.expect(greeting(route)).read(bytes.length), bytes);
    } else if (first instanceof Message.Pub) {
      expectation =
          wire -> {
            assertThat(wire.receive().type()).isEqualTo(MessageType.ACK);
            assertSame(wire.read(bytes.length), bytes);
          };
    } else if (first != null) {
      expectation = wire -> wire.expect(new Message.ClearErr(Reason.MALFORMED));
    } else {
      expectation = wire -> {};
    }
    exchange(bytes, choice(input, 256), expectation);
  }

  private interface Expectation {
    void check(Wire wire) throws IOException;
  }

  private void exchange(byte[] bytes, int split, Expectation expectation) throws IOException {
    int at = Math.min(split, bytes.length);
    try (Wire wire = resetting(Wire.to(frontEnd.port()))) {
      wire.send(Arrays.copyOf(bytes, at)).send(Arrays.copyOfRange(bytes, at, bytes.length));
      expectation.check(wire);
    }
  }

  private int instance(long route) throws IOException {
    ServerSocket listener = fleet.own(new ServerSocket(0, 128, InetAddress.getLoopbackAddress()));
    Future<?> _ =
        threads.submit(() -> {
          while (true) {
            Wire wire = resetting(new Wire(listener.accept()));
            threads.execute(() -> echo(wire, route));
          }
        });
    return listener.getLocalPort();
  }

  private static void echo(Wire wire, long route) {
    try (wire) {
      Message opening = wire.receive();
      if (opening instanceof Message.Recon recon && recon.key().isProbe()) {
        wire.send(new Message.Exp(route, Health.READY)).read(1);
      } else {
        wire.send(greeting(route), opening);
        wire.socket.getInputStream().transferTo(wire.socket.getOutputStream());
      }
    } catch (IOException ended) {
      // Every connection here ends in a reset.
    }
  }

  private static Message greeting(long route) {
    return new Message.Ack(new Writer().u64(route).toArray());
  }

  /** Has a socket close with a reset, so that a long run leaves no ports in TIME_WAIT. */
  private static Wire resetting(Wire wire) throws IOException {
    wire.socket.setSoLinger(true, 0);
    return wire;
  }
}
