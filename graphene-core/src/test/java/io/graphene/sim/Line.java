package io.graphene.sim;

import io.graphene.internal.datagram.Packet;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** How an {@link Insider} reaches its peer: on a wire or, if the world uses them, in datagrams. */
interface Line {
  static Line toInstance(World world) {
    if (!world.udp) {
      return new OnWire(world, world.dial().client);
    }
    world.instance();
    return new InDatagrams(world, Net.address(240, 4000), Net.INSTANCE, 1);
  }

  static Line toClient(World world) {
    if (!world.udp) {
      world.time.until(() -> !world.wires.isEmpty());
      return new OnWire(world, world.lastWire().instance);
    }
    world.net.drop = Net.Datagram::toInstance;
    world.time.until(() -> !world.net.log.isEmpty());
    Net.Datagram first = world.net.log.get(0);
    return new InDatagrams(world, Net.INSTANCE, first.from(), first.packet().id());
  }

  /** Sends a handshake message. */
  void send(Message message);

  /** Waits for a message. In datagrams there is only the handshake's. */
  Message next();

  /** Returns the plaintext of each record that it takes to carry these frames. */
  List<byte[]> records(byte[] frames);

  void seal(RecordCipher cipher, byte[] plaintext);

  record OnWire(World world, Wire.End end) implements Line {
    @Override
    public void send(Message message) {
      end.send(Slice.of(message.encode()));
    }

    @Override
    public Message next() {
      world.time.until(() -> !end.inbox.isEmpty());
      return Message.decode(Slice.of(end.inbox.remove()));
    }

    @Override
    public List<byte[]> records(byte[] frames) {
      return List.of(frames);
    }

    @Override
    public void seal(RecordCipher cipher, byte[] plaintext) {
      MessageType type = end.isClient() ? MessageType.REQ : MessageType.RES;
      end.send(cipher.sealRecord(type, false, Slice.of(plaintext)));
    }
  }

  final class InDatagrams implements Line {
    private static final int PART = 1000;
    private static final int PIECE = 3;
    private static final long FULL_KEYS = 1L << 36;

    private final World world;
    private final InetSocketAddress own;
    private final InetSocketAddress peer;
    private final long id;
    private long groups;

    InDatagrams(World world, InetSocketAddress own, InetSocketAddress peer, long id) {
      this.world = world;
      this.own = own;
      this.peer = peer;
      this.id = id;
    }

    @Override
    public void send(Message message) {
      List<Slice> parts = cut(Slice.of(message.encode()));
      for (int i = 0; i < parts.size(); i++) {
        send(
            new Packet(
                1, id, null, new Packet.Fragment(i, parts.size(), parts.get(i)), null, null));
      }
    }

    private void send(Packet packet) {
      world.net.inject(new Net.Datagram(own, peer, packet.encode().copy()));
    }

    @Override
    public Message next() {
      world.time.pass(world.net.delay.multipliedBy(3));
      Writer message = new Writer();
      world.net.log.stream()
          .filter(datagram -> datagram.to().equals(own) && datagram.packet().fragment() != null)
          .forEach(datagram -> message.raw(datagram.packet().fragment().bytes()));
      return Message.decode(message.view());
    }

    @Override
    public List<byte[]> records(byte[] frames) {
      Slice group = new Writer().flag(false).number(0).raw(frames).view();
      List<byte[]> records = new ArrayList<>();
      for (Slice part : cut(group)) {
        Writer piece = new Writer().u8(PIECE).number(groups).number(group.length());
        records.add(piece.number(part.offset()).slice(part).toArray());
      }
      groups++;
      return records;
    }

    @Override
    public void seal(RecordCipher cipher, byte[] plaintext) {
      long number = FULL_KEYS + cipher.counter();
      byte[] associated = new Writer().u64(id).u64(number).toArray();
      Slice sealed = cipher.seal(associated, Slice.of(plaintext)).from(associated.length);
      send(new Packet(1, id, null, null, null, new Packet.Sealed(number, sealed)));
    }

    private static List<Slice> cut(Slice whole) {
      List<Slice> parts = new ArrayList<>();
      for (int at = 0; at < whole.length(); at += PART) {
        parts.add(whole.part(at, Math.min(PART, whole.length() - at)));
      }
      return parts;
    }
  }
}
