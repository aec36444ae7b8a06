package io.graphene.internal.mux;

import io.graphene.GrapheneException;
import io.graphene.internal.wire.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A connection's open streams. Frames for any other number are late, and are dropped. */
public final class Streams {
  private final Outbox outbox;
  private final Budget budget;
  private final Map<Long, MuxStream> open = new HashMap<>();

  /** Creates the set. Each stream's window counts against the budget. */
  public Streams(Outbox outbox, Budget budget) {
    this.outbox = outbox;
    this.budget = budget;
  }

  /** Opens the stream that a call asked for. */
  public void open(long number, StreamEnd owner) {
    MuxStream stream = new MuxStream(this, number, owner);
    budget.take(MuxStream.FIRST_WINDOW);
    open.put(number, stream);
    owner.opened(stream);
  }

  /** Returns whether none is open. */
  public boolean isEmpty() {
    return open.isEmpty();
  }

  public void data(Frame.Data frame) {
    with(frame.number(), stream -> stream.receive(frame.bytes()));
  }

  public void datagram(Frame.Datagram frame) {
    with(frame.number(), stream -> stream.receiveDatagram(frame.bytes()));
  }

  public void credit(Frame.Credit frame) {
    with(frame.number(), stream -> stream.credit(frame.bytes()));
  }

  public void end(Frame.End frame) {
    with(frame.number(), MuxStream::peerEnded);
  }

  public void reset(Frame.Reset frame) {
    with(frame.number(), stream -> stream.close(frame.why().toException(true)));
  }

  /** Fails them all. However a connection ends, it is never a clean end for a stream. */
  public void failAll(GrapheneException why) {
    List.copyOf(open.values()).forEach(stream -> stream.close(why));
  }

  Outbox outbox() {
    return outbox;
  }

  Budget budget() {
    return budget;
  }

  void remove(long number, int window) {
    open.remove(number);
    budget.give(window);
    // The connection may now have nothing left to stay open for.
    outbox.wake();
  }

  private void with(long number, Consumer<MuxStream> action) {
    MuxStream stream = open.get(number);
    if (stream != null) {
      action.accept(stream);
    }
  }
}
