package io.graphene.internal.datagram;

import static io.graphene.testing.Failing.reasonOf;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.Net;
import io.graphene.sim.World;
import java.net.InetSocketAddress;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** What happens past the bounds and deadlines of the datagram layer. */
class DatagramLimitsTest {
  private static final Slice ONE = Slice.of(new byte[1]);

  private final Budget budget = new Budget(1 << 30);
  private final ReceiveGroups groups = new ReceiveGroups(budget, frames -> {});

  @Test
  void anOversizedDatagramOrMessageIsNotRead() {
    IntFunction<Slice> ofSize =
        size -> {
          var record = new Packet.Sealed(0, Slice.of(new byte[size - Packet.HEADER - 1]));
          return new Packet(1, 1, null, null, null, record).encode();
        };
    IntFunction<Slice> inPieces =
        count -> new Packet(1, 1, null, new Packet.Fragment(1, count, ONE), null, null).encode();

    assertThat(Packet.read(ofSize.apply(1200))).isNotNull();
    assertThat(Packet.read(ofSize.apply(1201))).isNull();
    assertThat(Packet.read(inPieces.apply(56))).isNotNull();
    assertThat(Packet.read(inPieces.apply(57))).isNull();
  }

  @Test
  void aGroupTooFarAheadOrInTooManyPiecesIsRefused() {
    assertThat(groups.add(new ReceiveGroups.Piece(8192, 2, 0, ONE))).isTrue();
    assertThat(reasonOf(() -> groups.add(new ReceiveGroups.Piece(8200, 2, 0, ONE))))
        .isEqualTo(Reason.MALFORMED);

    for (int piece = 0; piece <= 256; piece++) {
      groups.add(new ReceiveGroups.Piece(0, 1000, 2 * piece, ONE));
    }
    assertThat(reasonOf(() -> groups.add(new ReceiveGroups.Piece(0, 1000, 900, ONE))))
        .isEqualTo(Reason.MALFORMED);
  }

  @Test
  void onlyFourUnfinishedUnreliableDatagramsAreKept() {
    for (int number = 0; number < 100; number++) {
      groups.addLoose(new ReceiveGroups.Piece(number, 1000, 0, ONE));
    }

    assertThat(budget.used()).isEqualTo(4 * 1000);
  }

  @Test
  void aRecordBehindTooManyGapsCountsAsAReplay() {
    Acks acks = new Acks();
    for (int run = 1; run <= 256; run++) {
      acks.add(2L * run, true, false, 0);
    }
    assertThat(acks.isReplay(1)).isFalse();

    acks.add(1000, true, false, 0);

    assertThat(acks.isReplay(1)).isTrue();
    assertThat(acks.isReplay(999)).isFalse();
  }

  @Test
  void aConnectionThatHasUsedEveryRecordNumberSealsNoMore() throws ReflectiveOperationException {
    Session session = Insider.client(new World(), World.UNSIGNED).session;
    RecordCipher cipher = ((ClientSession) session).reconnect().earlyKey();
    var counter = RecordCipher.class.getDeclaredField("counter");
    counter.setAccessible(true);
    counter.setLong(cipher, (1L << 36) - 1);
    RecordKeys keys = new RecordKeys(1);
    keys.sealWith(new Outbox.Keys(session, cipher, true));

    assertThat(keys.seal(ONE).length()).isPositive();
    assertThat(reasonOf(() -> keys.seal(ONE))).isEqualTo(Reason.CONNECTION_LOST);
  }

  @Test
  void aCookieLastsFrom15To30Seconds() {
    Cookies cookies = new Cookies();
    InetSocketAddress client = Net.address(2, 4000);
    for (long issued : new long[] {0, SECONDS.toNanos(14)}) {
      Packet echo = new Packet(0, 7, cookies.issue(client, 7, issued), null, null, null);

      assertThat(cookies.accepts(echo, client, issued + SECONDS.toNanos(15))).isTrue();
      assertThat(cookies.accepts(echo, client, issued + SECONDS.toNanos(30))).isFalse();
    }
  }

  @Test
  void aClosedConnectionWhoseLastWordsAreNotAcknowledgedGoesAfterTenSeconds() {
    World world = new World();
    world.udp = true;
    World.Client client = world.client(ConnectionPolicy.RECONNECT);
    world.handler =
        call -> {
          world.net.drop = datagram -> true;
          call.respond(Response.of(""));
        };
    var _ = client.start(World.request(""));

    world.time.pass(ofSeconds(9));
    assertThat(world.endings).containsExactly(Reason.CLOSED);
    assertThat(world.net.instance().size()).isEqualTo(1);

    world.time.pass(ofSeconds(2));
    assertThat(world.net.instance().size()).isZero();
  }
}
