package io.graphene.internal.mux;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Packs whatever is ready into as few records and signatures as its record layer allows. */
public final class Outbox implements AutoCloseable {
  /** The most bytes of unfinished bodies in one direction, unless there is only one. */
  public static final int WINDOW = 32 << 20;

  // The kernel moves up to 64 KiB as one packet, headers and all. A few bytes more make two.
  private static final int FULL_RECORD = 63 * 1024;

  private static final int SMALL_BODY = 32 * 1024;
  private static final int MAX_CONTROL_FRAMES = 65_536;
  private static final int CONTROL_BYTES_PER_RECORD = 4096;
  private static final int MIN_ROOM = 64;
  // Where order is not kept, a batch stays within one datagram, so that its calls are lost
  // together.
  private static final int UNORDERED_BATCH = 1000;
  private static final int MAX_DATAGRAM_BYTES = 256 * 1024;

  private static final ThreadLocal<Writer> RECORD =
      ThreadLocal.withInitial(() -> new Writer(Message.Sealed.MAX_FRAMES));

  private final Link link;
  private final Records records;
  private final Offload offload;
  private final Deque<Frame> control = new ArrayDeque<>(1);
  private final Deque<Source> sources = new ArrayDeque<>(2);
  private final BodyWindow window;
  private final List<OutgoingMessage> batch = new ArrayList<>();
  private final List<Content> batchContents = new ArrayList<>();
  // What a record still needs signed, when that is slow. Nothing else leaves before that record.
  private final List<Unsigned> awaited = new ArrayList<>();

  private final Deque<Frame.Datagram> datagrams = new ArrayDeque<>(1);
  private Session session;
  private @Nullable Keys renewed;

  private int datagramBytes;
  private int turnsLeft;
  private long now;
  private long sentAt;

  /** A session and its sealing cipher, which is the early one until a RECON is answered. */
  public record Keys(Session session, RecordCipher cipher, boolean early) {}

  private record Unsigned(long number, List<OutgoingMessage> messages, List<Content> contents) {}

  /** Creates an outbox over a record layer that has the session's keys. */
  public Outbox(Link link, Records records, Offload offload, Session session, long now) {
    this.link = link;
    this.records = records;
    this.offload = offload;
    this.window = new BodyWindow(this, records);
    this.session = session;
    this.sentAt = now;
  }

  /** Returns the session that seals and signs the next record. */
  public Session session() {
    return session;
  }

  /** Returns when the last record left. */
  public long sentAt() {
    return sentAt;
  }

  /** Returns when the latest flush began, which is just before whatever it writes leaves. */
  public long flushedAt() {
    return now;
  }

  /** Returns whether anything waits to be sent. */
  public boolean hasWork() {
    return !control.isEmpty()
        || !sources.isEmpty()
        || !datagrams.isEmpty()
        || renewed != null
        || !awaited.isEmpty();
  }

  /** Returns whether frames have piled up past all reason, because the peer does not read. */
  public boolean isFlooded() {
    return control.size() > MAX_CONTROL_FRAMES;
  }

  /** Queues a frame, ahead of all messages and streams. */
  public void send(Frame frame) {
    control.add(frame);
    link.requestFlush();
  }

  /** Queues an unreliable datagram, or returns false because too many are waiting. */
  boolean offer(Frame.Datagram datagram) {
    if (datagramBytes + cost(datagram) > MAX_DATAGRAM_BYTES) {
      return false;
    }
    datagramBytes += cost(datagram);
    datagrams.add(datagram);
    link.requestFlush();
    return true;
  }

  /** Asks for a flush, with nothing new to send. */
  void wake() {
    link.requestFlush();
  }

  /** Gives a source a turn. */
  public void add(Source source) {
    sources.add(source);
    link.requestFlush();
  }

  /** Queues a message. A small one overtakes large ones that wait for the window. */
  public void addMessage(OutgoingMessage message) {
    if (isSmall(message)) {
      add(message);
    } else {
      window.add(message);
    }
  }

  /** Sends no more of a message. */
  public void drop(OutgoingMessage message) {
    if (!window.withdraw(message) && sources.remove(message)) {
      leaveWindow(message);
      window.reopen();
    }
  }

  /** Goes over to a renewed session, with a REKEY after the frames that are queued now. */
  public void rekey(Keys next) {
    renewed = next;
    link.requestFlush();
  }

  /**
   * Sends records while the link takes them.
   *
   * @param turns how many sources may have a turn. The rest wait for a flush of their own.
   * @param last asked, once all else is written, for a frame that ends the connection
   * @return whether such a frame was sent
   */
  public boolean flush(long time, int turns, Supplier<@Nullable Frame> last) {
    now = time;
    turnsLeft = turns;
    while (link.isWritable() && awaited.isEmpty()) {
      Writer record = RECORD.get().clear();
      while (!control.isEmpty() && record.size() < CONTROL_BYTES_PER_RECORD) {
        control.remove().write(record);
        separate(record);
      }
      Keys next = renewed;
      if (control.isEmpty() && next != null) {
        new Frame.Rekey().write(record);
        seal(record);
        renewed = null;
        session = next.session();
        records.sealWith(next);
        // The first record under the new keys confirms them, so one follows at once.
        send(
            session instanceof ClientSession
                ? new Frame.Ping()
                : new Frame.Pong(session().ageAt(now)));
        continue;
      }
      if (control.isEmpty()) {
        sendDatagram(record);
        fillFromSources(record);
        if (!awaited.isEmpty()) {
          signElsewhere(record);
          return false;
        }
        separate(record);
      }
      Frame closing = hasWork() ? null : last.get();
      if (closing != null) {
        closing.write(record);
      }
      if (record.size() > 0) {
        seal(record);
      }
      if (!hasWork()) {
        return closing != null;
      }
      if (turnsLeft <= 0) {
        link.requestFlush();
        return false;
      }
    }
    return false;
  }

  /** Sends one last frame now, ahead of whatever is queued. */
  public void sendLast(Frame frame) {
    Writer record = new Writer();
    frame.write(record);
    seal(record);
  }

  @Override
  public void close() {
    if (renewed != null) {
      renewed.cipher().close();
    }
    control.clear();
    sources.clear();
    datagrams.clear();
    window.clear();
  }

  /** Starts to hash a body, or returns null if messages are not signed. */
  @Nullable BodyDigest digestOf(byte[] body) {
    return session.notary() == null
        ? null
        : BodyDigest.ofWhole(session.suite(), body, link.isLocal());
  }

  /** Returns the bytes that a source may write. The rest is for two signatures and a CLOSE. */
  int room(Writer record) {
    return capacity() - record.size();
  }

  /** Ends the flush with this turn, unless other sources wait, and returns whether it did. */
  boolean sendAheadOfSignature() {
    if (sources.isEmpty()) {
      turnsLeft = 0;
    }
    return sources.isEmpty();
  }

  void finished(OutgoingMessage message, @Nullable Content content, boolean whole, Writer record) {
    leaveWindow(message);
    if (content == null) {
      return;
    }
    if (whole) {
      batch.add(message);
      batchContents.add(content);
    } else {
      // Signed alone, so that no other message depends on bytes in earlier records.
      sign(content.number(), List.of(message), List.of(content), record);
    }
  }

  private int capacity() {
    Notary notary = session().notary();
    return FULL_RECORD - MIN_ROOM - (notary == null ? 0 : 2 * notary.frameRoom());
  }

  /** Returns whether a message is sure to fit one record, and so is never unfinished. */
  private boolean isSmall(OutgoingMessage message) {
    return message.length() <= SMALL_BODY && message.roomForWhole() <= capacity();
  }

  private void fillFromSources(Writer record) {
    for (;
        turnsLeft > 0
            && !sources.isEmpty()
            && batch.size() < Frame.Sign.MAX_BATCH
            && awaited.isEmpty();
        turnsLeft--) {
      Source source = sources.element();
      if (record.size() > 0 && !mayJoin(source, record)) {
        break;
      }
      if (sources.remove().fill(this, record)) {
        sources.add(source);
      }
    }
    if (!batch.isEmpty()) {
      sign(Frame.Sign.BATCH, batch, batchContents, record);
      batch.clear();
      batchContents.clear();
    }
  }

  private boolean mayJoin(Source source, Writer record) {
    if (room(record) < Math.max(MIN_ROOM, source.roomNeeded())) {
      return false;
    }
    if (records.keepsOrder()) {
      return true;
    }
    // Only a signature is worth sharing. One that fills datagrams by itself is shared more widely.
    return !batch.isEmpty()
        && source instanceof OutgoingMessage message
        && message.number() == 0
        && record.size() + message.roughSize()
            <= Math.max(UNORDERED_BATCH, requireNonNull(session.notary()).frameRoom());
  }

  /** Ends a group early, where that lets it travel without waiting for what follows. */
  private void separate(Writer record) {
    if (!records.keepsOrder() && record.size() > 0) {
      seal(record);
    }
  }

  /** Sends one datagram in a group of its own, so that datagrams and sources take turns. */
  private void sendDatagram(Writer record) {
    Frame.Datagram datagram = datagrams.poll();
    if (datagram != null) {
      datagramBytes -= cost(datagram);
      datagram.write(record);
      seal(record);
    }
  }

  private static int cost(Frame.Datagram datagram) {
    return MIN_ROOM + datagram.bytes().length();
  }

  private void sign(
      long number, List<OutgoingMessage> messages, List<Content> contents, Writer record) {
    Notary notary = requireNonNull(session().notary());
    if (notary.isSlow()) {
      awaited.add(new Unsigned(number, List.copyOf(messages), List.copyOf(contents)));
    } else {
      attach(notary.sign(number, session().ageAt(now), contents), messages, record);
    }
  }

  /** Holds a record back until a worker has made its signatures, which then go at its end. */
  private void signElsewhere(Writer record) {
    Writer held = new Writer().raw(record.view());
    Notary notary = requireNonNull(session().notary());
    long age = session().ageAt(now);
    List<Unsigned> work = List.copyOf(awaited);
    offload.run(
        () -> work.stream().map(each -> notary.sign(each.number, age, each.contents)).toList(),
        signed -> {
          for (int i = 0; i < work.size(); i++) {
            attach(signed.get(i), work.get(i).messages, held);
          }
          awaited.clear();
          seal(held);
          link.requestFlush();
        });
  }

  private static void attach(Notary.Batch signed, List<OutgoingMessage> messages, Writer record) {
    signed.frame().write(record);
    for (int i = 0; i < messages.size(); i++) {
      messages.get(i).signed(signed.receipts().get(i));
    }
  }

  private void seal(Writer record) {
    records.send(record.view());
    record.clear();
    sentAt = now;
    window.reopen();
  }

  private void leaveWindow(OutgoingMessage message) {
    if (!isSmall(message)) {
      window.leave(message);
    }
  }
}
