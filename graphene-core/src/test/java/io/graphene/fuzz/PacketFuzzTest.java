package io.graphene.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.datagram.Packet;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.sim.Net;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import io.graphene.testing.FixedKeys;
import io.graphene.testing.FuzzTarget;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Datagrams, as the reader sees them and as an instance takes them from strangers. Each step is one
 * datagram, after a byte that picks its sender and whether it gets a true checksum.
 */
class PacketFuzzTest extends FuzzTarget {
  private static final int CHECKSUM = 2;

  private final FakeDirectory client = FixedKeys.member("prod/checkout", 1);
  private final FakeDirectory instance = FixedKeys.member(World.SERVICE, 2);

  PacketFuzzTest() {
    super(500, 4);
  }

  @Override
  protected List<byte[]> examples() {
    Slice pub = Slice.of(new Message.Pub(1, new byte[60]).encode());
    Packet.Fragment head = new Packet.Fragment(0, 2, pub.part(0, 20));
    Packet.Fragment tail = new Packet.Fragment(1, 2, pub.from(20));
    Packet.Sealed record = new Packet.Sealed(1, Slice.of(new byte[20]));
    Slice cookie = Slice.of(new byte[16]);
    return List.of(
        Steps.join(
            clear(new Packet(0, 1, null, head, null, null)),
            clear(new Packet(0, 1, cookie, tail, null, null)),
            clear(new Packet(0, 1, null, null, new Packet.Have(1, true), null))),
        clear(Packet.of(0, 2, Message.Recon.probe())),
        tagged(1, new Packet(1, 2, cookie, head, null, record).encode().copy()),
        tagged(1, new Packet(1, 2, null, null, null, record).encode().copy()),
        tagged(0, Packet.unknown(1, 2).encode().copy()));
  }

  @Override
  protected void take(byte[] input) {
    World world = new World(1, client, instance);
    world.instance();
    long[] received = new long[2];
    for (byte[] step : Steps.split(input)) {
      byte[] bytes = (step[0] & CHECKSUM) == 0 ? rest(step) : withChecksum(rest(step));
      Packet packet = Packet.read(Slice.of(bytes));
      if (packet != null) {
        assertSame(packet.encode().copy(), bytes);
      }
      received[step[0] & 1] += bytes.length;
      world.net.inject(new Net.Datagram(stranger(step[0] & 1), Net.INSTANCE, bytes));
      world.time.pass(Duration.ofMillis(3));
    }
    world.time.pass(Duration.ofSeconds(22));

    for (int i = 0; i < received.length; i++) {
      InetSocketAddress stranger = stranger(i);
      assertThat(world.net.bytes(datagram -> datagram.to().equals(stranger)))
          .as("bytes sent to an address that has proved nothing")
          .isLessThanOrEqualTo(3 * received[i]);
    }
    assertThat(world.handshakes).isZero();
    assertThat(world.net.instance().size()).as("connections left").isZero();
  }

  private static InetSocketAddress stranger(int number) {
    return Net.address(250, 1 + number);
  }

  private static byte[] clear(Packet packet) {
    byte[] bytes = packet.encode().copy();
    return tagged(CHECKSUM, Arrays.copyOf(bytes, bytes.length - Integer.BYTES));
  }

  private static byte[] withChecksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    byte[] sum = ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
    return new Writer().raw(bytes).raw(sum).toArray();
  }
}
