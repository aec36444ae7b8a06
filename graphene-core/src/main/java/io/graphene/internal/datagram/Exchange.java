package io.graphene.internal.datagram;

import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.Records;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One connection's records, in both directions: what goes into each, and what comes out. */
final class Exchange implements Records {
  /** A record is not worth sending with less room than this. */
  private static final int LEAST_ROOM = 96;

  private static final ThreadLocal<Writer> ITEMS =
      ThreadLocal.withInitial(() -> new Writer(Packet.MAX));
  private static final ThreadLocal<Writer> DATAGRAM =
      ThreadLocal.withInitial(() -> new Writer(Packet.MAX));

  final RecordKeys keys;
  final SendGroups outgoing = new SendGroups();
  final Recovery recovery;
  final Acks acks = new Acks();

  private final DatagramLink link;
  private final Port port;
  private final ReceiveGroups incoming;
  private Outbox.@Nullable Keys renewed;
  private @Nullable Long challenge;
  private int probes;
  private boolean finished;

  /**
   * What an authentic record showed.
   *
   * @param newest whether none with a higher number has come
   * @param response the echo of a challenge, if it had one
   */
  record Opened(boolean early, boolean newest, boolean probe, @Nullable Long response) {}

  Exchange(DatagramLink link, Port port, Budget budget) {
    this.link = link;
    this.port = port;
    this.keys = new RecordKeys(link.id);
    this.recovery = new Recovery(outgoing, port.now());
    this.incoming = new ReceiveGroups(budget, frames -> link.connection().receiveFrames(frames));
  }

  @Override
  public void sealWith(Outbox.Keys next) {
    if (keys.sealsWithFullKeys()) {
      // The peer has the new key only once it has read the REKEY.
      renewed = next;
      outgoing.pauseFor(() -> {
        keys.sealWith(next);
        renewed = null;
      });
    } else {
      keys.sealWith(next);
    }
    link.keyed(next);
  }

  @Override
  public void openWith(RecordCipher cipher) {
    // Nothing that came under the old key may pass for the renewed session's.
    incoming.clear();
    keys.openWith(cipher);
  }

  @Override
  public void openEarlyWith(RecordCipher cipher) {
    keys.openEarlyWith(cipher);
  }

  @Override
  public Slice open(Message.Sealed record) {
    throw Reader.malformed("a record came as a message");
  }

  @Override
  public void send(Slice frames) {
    outgoing.add(frames);
  }

  @Override
  public boolean keepsOrder() {
    return false;
  }

  @Override
  public boolean isCaughtUp() {
    return incoming.isCaughtUp();
  }

  @Override
  public void whenNoneCanOvertake(Runnable task) {
    outgoing.afterAll(task);
  }

  @Override
  public void finish() {
    finished = true;
    incoming.clear();
  }

  void erase() {
    finish();
    keys.erase();
    if (renewed != null) {
      renewed.cipher().close();
    }
  }

  /** Has the next records ask for an acknowledgement, whatever the congestion window says. */
  void probe(int count) {
    probes = count;
  }

  /** Takes a record. Returns null, having changed nothing, if it is forged or a replay. */
  @Nullable Opened receive(Packet.Sealed record, long now) {
    long number = record.number();
    Slice items = acks.isReplay(number) ? null : keys.open(record);
    if (items == null) {
      return null;
    }
    link.connection().hear();
    boolean newest = acks.isNewest(number);
    boolean wantsAck = false;
    boolean probe = false;
    boolean taken = true;
    Long response = null;
    List<ReceiveGroups.Piece> loose = new ArrayList<>(0);
    for (Reader in = new Reader(items); in.hasMore(); ) {
      Item item = Item.read(in);
      wantsAck |= item == Item.PROBE || item == Item.PIECE || item == Item.LOOSE_PIECE;
      switch (item) {
        case ACKS -> acknowledge(Acks.Report.read(in), now);
        case PROBE -> probe = true;
        case PIECE -> taken &= take(ReceiveGroups.Piece.read(in), number);
        case LOOSE_PIECE -> loose.add(ReceiveGroups.Piece.read(in));
        case CHALLENGE -> challenge = in.u64();
        case RESPONSE -> response = in.u64();
      }
    }
    // A record that was not all taken counts as lost, so that its pieces come again.
    if (taken) {
      acks.add(number, wantsAck, probe, now);
      // Only the replay window keeps these from being delivered twice.
      ReceiveGroups.worthTaking(loose).forEach(piece -> takeLoose(piece, number));
    }
    return new Opened(RecordKeys.isEarly(number), newest, probe, response);
  }

  /**
   * Sends all that the window, the pacer and the path allow.
   *
   * @return how long the pacer wants to wait before more is sent, or 0
   */
  long transmit(Path path, long now) {
    while (keys.canSeal()) {
      boolean wanted = outgoing.hasPieces() && recovery.congestion().hasRoom();
      long pause = wanted ? recovery.congestion().pause(now, recovery.roundTrip()) : 0;
      boolean pieces = probes > 0 || (wanted && pause == 0);
      boolean ackDue = acks.isOwed() && now - acks.dueAt() >= 0;
      if (!(pieces || ackDue || challenge != null) || !sendRecord(path, pieces, now)) {
        return pause;
      }
    }
    return 0;
  }

  /** Sends one record that only acknowledges. */
  void sendAcks(Path path, long now) {
    probes = 0;
    sendRecord(path, false, now);
  }

  /** Sends a challenge by itself. It is not resent unless the peer sends again. */
  void sendChallenge(Path path, long token) {
    Writer items = Item.CHALLENGE.write(ITEMS.get().clear()).u64(token);
    path.send(port, startDatagram().raw(keys.seal(items.view())).view());
  }

  private boolean sendRecord(Path path, boolean withPieces, long now) {
    long number = keys.next();
    Writer datagram = startDatagram();
    int room = path.room() - datagram.size() - keys.overhead();
    if (room < LEAST_ROOM) {
      return false;
    }
    Writer items = ITEMS.get().clear();
    if (acks.isOwed()) {
      acks.write(items, room - LEAST_ROOM / 3, now);
    }
    if (challenge != null) {
      Item.RESPONSE.write(items).u64(challenge);
      challenge = null;
    }
    if (probes > 0) {
      probes--;
      Item.PROBE.write(items);
      if (!outgoing.hasPieces() || recovery.timeouts() > 0) {
        recovery.repeatOldest();
      }
    }
    List<SendGroups.Piece> pieces = withPieces ? outgoing.fill(items, room) : List.of();
    path.send(port, datagram.raw(keys.seal(items.view())).view());
    if (withPieces) {
      recovery.sent(new Recovery.Sent(number, now, datagram.size(), pieces));
    }
    return true;
  }

  private Writer startDatagram() {
    Packet.Sealed empty = new Packet.Sealed(keys.next(), Slice.EMPTY);
    return new Packet(link.route, link.id, null, link.prefix(), null, empty)
        .write(DATAGRAM.get().clear());
  }

  private void acknowledge(Acks.Report report, long now) {
    if (report.highest() >= keys.next()) {
      throw Reader.malformed("a record that was never sent is acknowledged");
    }
    recovery.acknowledge(report, now);
  }

  private boolean take(ReceiveGroups.Piece piece, long number) {
    return finished || (keys.isOutdated(number) ? incoming.isReleased(piece) : incoming.add(piece));
  }

  private void takeLoose(ReceiveGroups.Piece piece, long number) {
    if (!finished && !keys.isOutdated(number)) {
      incoming.addLoose(piece);
    }
  }
}
