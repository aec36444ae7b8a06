package io.graphene.internal.datagram;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Net;
import io.graphene.sim.World;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Datagrams that are forged, replayed or garbled, and the bounds that strangers meet. */
class ForgeryTest {
  private static final InetSocketAddress VICTIM = Net.address(250, 53);

  private final World world = new World();
  private final Net net = world.net;
  private final Random random = new Random(3);

  ForgeryTest() {
    world.udp = true;
    world.instance();
  }

  private void toInstance(InetSocketAddress from, Packet packet) {
    net.inject(new Net.Datagram(from, Net.INSTANCE, packet.encode().copy()));
  }

  private long sentTo(InetSocketAddress address) {
    return net.bytes(datagram -> datagram.to().equals(address));
  }

  private static Packet halfPub(long id, Slice cookie) {
    return new Packet(
        0, id, cookie, new Packet.Fragment(1, 2, Slice.of(new byte[1150])), null, null);
  }

  @ParameterizedTest
  @EnumSource
  void aGarbledCopyAheadOfEveryDatagramChangesNothing(ConnectionPolicy policy) {
    net.drop =
        datagram -> {
          byte[] bytes = datagram.bytes().clone();
          bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
          int length = random.nextInt(4) == 0 ? random.nextInt(bytes.length) : bytes.length;
          net.inject(
              new Net.Datagram(datagram.from(), datagram.to(), Arrays.copyOf(bytes, length)));
          return false;
        };
    World.Client client = world.client(policy);

    for (int i = 0; i < 60; i++) {
      String body = String.valueOf(i).repeat(i * 20);
      assertThat(client.call(body)).isEqualTo(body);
    }

    assertThat(world.ran).hasSize(60);
    assertThat(world.endings).isSubsetOf(Reason.CLOSED);
  }

  @ParameterizedTest
  @EnumSource
  void replayingEveryDatagramRunsNothingAndEndsNothing(ConnectionPolicy policy) {
    World.Client client = world.client(policy);
    client.call("one");
    client.call("two");

    for (Net.Datagram old : List.copyOf(net.log)) {
      net.inject(old);
      net.inject(new Net.Datagram(VICTIM, old.to(), old.bytes()));
    }
    world.settle();
    client.call("three");

    assertThat(world.bodiesRun()).containsExactly("one", "two", "three");
    assertThat(world.handshakes).isEqualTo(policy == ConnectionPolicy.NEW_SESSION ? 3 : 1);
  }

  @Test
  void cleartextHintsEndNoEstablishedConnection() {
    World.Client client = world.client();
    client.call("before");
    long id = net.log.get(0).packet().id();
    long route = world.instance().route();
    InetSocketAddress address = net.clients.get(0).address;
    List<Packet> hints =
        List.of(
            Packet.unknown(route, id),
            Packet.of(route, id, new Message.Exp(route, Health.READY)),
            Packet.of(route, id, new Message.ClearErr(Reason.DRAINING)),
            Packet.of(route, id, new Message.Ack(new byte[40])),
            Packet.of(route, id, Message.Recon.probe()),
            halfPub(id, null));

    for (int second = 0; second < 20; second++) {
      for (Packet hint : hints) {
        toInstance(address, hint);
        net.inject(new Net.Datagram(Net.INSTANCE, address, hint.encode().copy()));
      }
      ((ClientEndpoint) net.clients.get(0).endpoint).unreachable(Net.INSTANCE, "refused");
      world.time.pass(Duration.ofSeconds(1));
    }
    client.call("after");

    assertThat(world.endings).isEmpty();
    assertThat(net.log).allMatch(datagram -> datagram.packet().id() == id);
  }

  @Test
  void aForgedAckDoesNotEndAReconnection() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("first");
    world.settle();
    net.drop =
        datagram -> {
          Packet forged = Packet.of(0, datagram.packet().id(), new Message.Ack(new byte[33]));
          net.inject(new Net.Datagram(datagram.to(), datagram.from(), forged.encode().copy()));
          return false;
        };

    assertThat(client.call("second")).isEqualTo("second");
  }

  @Test
  void aDuplicatePubGetsTheStoredAnswer() {
    net.drop = datagram -> !datagram.toInstance() && world.time.elapsed().toMillis() < 100;

    world.client().call("x");

    List<ByteBuffer> firstFragments =
        net.log.stream()
            .filter(datagram -> !datagram.toInstance())
            .map(datagram -> datagram.packet().fragment())
            .filter(fragment -> fragment != null && fragment.index() == 0)
            .map(fragment -> ByteBuffer.wrap(fragment.bytes().copy()))
            .toList();
    assertThat(firstFragments).hasSizeGreaterThan(1).containsOnly(firstFragments.get(0));
  }

  @Test
  void aReconFromAnotherAddressDrawsAtMostThreeTimesItsSizeThere() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("first");
    world.settle();
    world.handler = call -> call.respond(Response.of(new byte[100_000]));
    AtomicLong spoofed = new AtomicLong();
    net.drop =
        datagram -> {
          if (datagram.toInstance()) {
            spoofed.addAndGet(datagram.bytes().length);
            net.inject(new Net.Datagram(VICTIM, Net.INSTANCE, datagram.bytes()));
          }
          return datagram.toInstance();
        };

    var _ = client.start(request("small"));
    world.time.pass(Duration.ofSeconds(30));

    assertThat(world.bodiesRun()).contains("small");
    assertThat(sentTo(VICTIM)).isPositive().isLessThanOrEqualTo(3 * spoofed.get());
  }

  @Test
  void aCopyThatWinsTheRaceFromAnotherAddressDivertsNothing() {
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    client.call("first");
    world.settle();
    world.handler = call -> call.respond(Response.of(new byte[100_000]));
    AtomicLong copied = new AtomicLong();
    net.drop =
        datagram -> {
          if (datagram.toInstance() && (copied.get() == 0 || random.nextBoolean())) {
            copied.addAndGet(datagram.bytes().length);
            net.inject(new Net.Datagram(VICTIM, Net.INSTANCE, datagram.bytes()));
          }
          return false;
        };

    assertThat(client.call(request("small")).body()).hasSize(100_000);
    assertThat(sentTo(VICTIM)).isPositive().isLessThanOrEqualTo(3 * copied.get());
  }

  @Test
  void asksForAStoredAnswerDrawAtMostThreeTimesTheirSize() {
    net.drop = datagram -> !datagram.toInstance();
    var _ = world.client().start(request("x"));
    world.time.pass(Duration.ofMillis(100));
    Packet ask =
        new Packet(0, net.log.get(0).packet().id(), null, null, new Packet.Have(0, true), null);

    for (int i = 0; i < 40; i++) {
      toInstance(VICTIM, ask);
      world.time.pass(Duration.ofMillis(2));
    }

    assertThat(sentTo(VICTIM)).isPositive().isLessThanOrEqualTo(3L * 40 * ask.encode().length());
  }

  @Test
  void anInstanceThatHearsItsOwnAnswersFallsSilent() {
    world.client().call("x");
    world.settle();
    List<Net.Datagram> old = List.copyOf(net.log);
    net.log.clear();

    for (Net.Datagram each : old) {
      Packet packet = each.packet();
      toInstance(
          Net.INSTANCE, new Packet(0, 1, null, packet.fragment(), packet.have(), packet.sealed()));
    }
    toInstance(Net.INSTANCE, halfPub(2, null));
    toInstance(Net.INSTANCE, Packet.of(0, 3, new Message.ClearErr(Reason.MALFORMED)));
    world.time.pass(Duration.ofSeconds(30));

    assertThat(net.log.stream().filter(each -> each.from().equals(each.to())).count())
        .isBetween(1L, 20L);
  }

  @Test
  void underLoadAStrangerGetsOnlyACookieAndAClientGetsIn() {
    for (int id = 0; id < 1000; id++) {
      toInstance(VICTIM, halfPub(id, id % 2 == 0 ? null : Slice.of(new byte[16])));
    }
    world.settle();

    assertThat(net.instance().size()).isEqualTo(InstanceEndpoint.COOKIE_THRESHOLD);
    assertThat(world.client().call("honest")).isEqualTo("honest");
    world.time.pass(Duration.ofSeconds(25));
    assertThat(net.instance().pending()).isZero();
  }

  @Test
  void halfAssembledHandshakesAreBoundedEvenWithCookies() {
    net.drop =
        datagram -> {
          Packet answer = datagram.packet();
          if (datagram.to().equals(VICTIM) && answer.have() == null && answer.cookie() != null) {
            toInstance(VICTIM, halfPub(answer.id(), answer.cookie()));
          }
          return false;
        };
    for (int id = 0; id < InstanceEndpoint.MAX_PENDING + 500; id++) {
      toInstance(VICTIM, halfPub(id, null));
    }
    world.settle();

    assertThat(net.instance().size()).isEqualTo(InstanceEndpoint.MAX_PENDING);
    assertThat(world.client().call("honest")).isEqualTo("honest");
  }

  @Test
  void unfinishedGroupsHaveALimitForEachConnectionAndOneForAll() {
    Slice one = Slice.of(new byte[1]);
    ReceiveGroups roomy = new ReceiveGroups(new Budget(1 << 30), frames -> {});
    Budget small = new Budget(200_000);
    ReceiveGroups tight = new ReceiveGroups(small, frames -> {});
    IntFunction<ReceiveGroups.Piece> piece =
        group -> new ReceiveGroups.Piece(group, 65_536, 0, one);

    assertThat(reasonOf(() -> IntStream.range(0, 70).forEach(i -> roomy.add(piece.apply(i)))))
        .isEqualTo(Reason.MALFORMED);
    assertThat(IntStream.range(1, 70).filter(i -> tight.add(piece.apply(i)))).hasSize(3);
    assertThat(tight.add(piece.apply(0))).isTrue();
    tight.clear();
    assertThat(small.used()).isZero();
  }

  @Test
  void oneRecordStartsAtMostTwoUnfinishedDatagrams() {
    List<ReceiveGroups.Piece> record = new ArrayList<>();
    for (int group = 0; group < 100; group++) {
      record.add(new ReceiveGroups.Piece(group, group == 7 ? 1 : 60_000, 0, Slice.of(new byte[1])));
    }

    assertThat(ReceiveGroups.worthTaking(record))
        .extracting(ReceiveGroups.Piece::group)
        .containsExactly(0L, 7L, 99L);
  }
}
