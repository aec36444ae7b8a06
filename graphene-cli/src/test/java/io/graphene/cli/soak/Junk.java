package io.graphene.cli.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.graphene.Identity;
import io.graphene.client.internal.Directories;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.datagram.Packet;
import io.graphene.internal.handshake.Initiator;
import io.graphene.internal.handshake.Party;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.SessionKey;
import io.graphene.internal.wire.Slice;
import io.graphene.testing.FakeDirectory;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * A bounded flood of handshakes that must come to nothing. It goes only to the two servers that
 * hold their loopback ports for the whole run.
 */
final class Junk {
  private static final Duration PERIOD = Duration.ofMillis(10);
  private static final int OPEN_AT_ONCE = 100;
  private static final int FRAGMENT = 1150;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final Random random = new Random();
  private final Deque<Socket> open = new ArrayDeque<>();
  private final List<Integer> ports;
  private final KeyDirectory member;
  private final long route;
  private final List<Supplier<byte[]>> openings;
  private volatile Message.Pub genuine;
  private long connections;
  private long datagrams;

  Junk(Run run, Fleet fleet) throws IOException {
    Identity identity = fleet.enrol("prod/overheard", "overheard");
    this.ports = List.of(fleet.frontEnd.process().port(), fleet.steady().process().port());
    this.member = Directories.open(identity, null);
    this.route = probe(fleet.steady().process().port());
    this.genuine = pub(member);
    this.openings =
        List.of(
            () -> new Message.Pub(genuine.epoch(), bytes(1500)).encode(),
            () -> new Message.Pub(random.nextInt(1 << 20), bytes(1500)).encode(),
            () -> new Message.Pub(1, bytes(59_000)).encode(),
            () -> Arrays.copyOf(genuine.encode(), random.nextInt(1000)),
            () -> genuine.encode(),
            () -> pub(stranger()).encode(),
            () -> recon(route),
            () -> recon(random.nextLong()),
            () -> ByteBuffer.allocate(4).putInt(MessageType.PUB.header(0xffffff)).array(),
            () -> "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII),
            () -> bytes(random.nextInt(1, 3000)),
            () -> new byte[0]);
    run.repeat("a PUB to replay", Duration.ofSeconds(20), () -> genuine = pub(member));
    run.repeat("junk over TCP", PERIOD, this::connect, this::close);
    run.repeat("junk over UDP", PERIOD, this::sendDatagrams);
  }

  String judge() {
    member.close();
    return "Junk: %,d connections and %,d datagrams".formatted(connections, datagrams);
  }

  private void connect() throws IOException {
    if (open.size() == OPEN_AT_ONCE) {
      open.remove().close();
    }
    Socket socket = new Socket(LOOPBACK, any(ports));
    open.add(socket);
    connections++;
    socket.setSoLinger(random.nextBoolean(), 0);
    byte[] opening = any(openings).get();
    try {
      socket.getOutputStream().write(opening);
    } catch (IOException refusedAlready) {
      socket.close();
    }
  }

  private void close() throws IOException {
    for (Socket socket : open) {
      socket.close();
    }
  }

  /** Sends the start of an opening from a port of its own, and never reads the answer. */
  private void sendDatagrams() throws IOException {
    byte[] opening = any(openings).get();
    int count = (opening.length + FRAGMENT - 1) / FRAGMENT;
    long to = any(List.of(0L, route, random.nextLong()));
    long id = random.nextLong();
    int port = any(ports);
    try (DatagramSocket socket = new DatagramSocket(0, LOOPBACK)) {
      for (int i = 0; i < Math.min(count, 3); i++) {
        int length = Math.min(FRAGMENT, opening.length - i * FRAGMENT);
        var piece = new Packet.Fragment(i, count, Slice.of(opening).part(i * FRAGMENT, length));
        send(socket, new Packet(to, id, null, piece, null, null), port);
      }
      if (count == 0) {
        var forged = new Packet.Sealed(random.nextInt(100), Slice.of(bytes(500)));
        send(socket, new Packet(to, id, null, null, null, forged), port);
      }
    }
  }

  private void send(DatagramSocket socket, Packet packet, int port) throws IOException {
    byte[] bytes = packet.encode().copy();
    socket.send(new DatagramPacket(bytes, bytes.length, LOOPBACK, port));
    datagrams++;
  }

  /** Returns a caller with the right sealing key, and a root key that was never enrolled. */
  private KeyDirectory stranger() {
    Credentials unknown = FakeDirectory.credentials("prod/stranger");
    return (KeyDirectory)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {KeyDirectory.class},
            (proxy, method, args) ->
                method.getName().equals("self") ? unknown : method.invoke(member, args));
  }

  private static Message.Pub pub(KeyDirectory caller) {
    Party party = new Party(caller, Clock.systemUTC(), Runnable::run);
    Initiator initiator =
        Initiator.start(party, new Proposal(Fleet.SERVICE, SuiteSpec.DEFAULT, true), null).join();
    initiator.erase();
    return initiator.pub();
  }

  private byte[] recon(long to) {
    return new Message.Recon(SessionKey.of(to, bytes(64)), bytes(16), bytes(16)).encode();
  }

  private static long probe(int port) throws IOException {
    try (Socket socket = new Socket(LOOPBACK, port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(Message.Recon.probe().encode());
      byte[] answer = socket.getInputStream().readAllBytes();
      return ((Message.Exp) Message.decode(Slice.of(answer))).route();
    }
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
