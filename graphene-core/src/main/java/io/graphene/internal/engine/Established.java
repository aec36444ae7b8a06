package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.mux.Budget;
import io.graphene.internal.mux.Inbox;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.Streams;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;

/** What both ends of an authenticated connection do alike: sort the frames that arrive. */
abstract class Established implements State {
  final Outbox outbox;
  final Inbox inbox;
  final Streams streams;
  private final Connection connection;

  Established(Connection connection, Session session, Budget budget, long sentAt) {
    this.connection = connection;
    this.outbox =
        new Outbox(connection.link, connection.records, connection::offload, session, sentAt);
    this.inbox = new Inbox(connection.link, session);
    this.streams = new Streams(outbox, budget);
  }

  /** Takes a frame that the two ends treat differently. */
  abstract void receiveFrame(Frame frame);

  /** Passes each frame of a group to whatever deals with it. */
  final void sortFrames(Slice frames) {
    Reader in = new Reader(frames);
    while (in.hasMore() && !connection.isEnded()) {
      Frame frame = Frame.read(in);
      if (frame instanceof Frame.Rekey) {
        inbox.endRecord();
        if (in.hasMore()) {
          throw Reader.malformed("REKEY does not end its record");
        }
      }
      sort(frame);
    }
    inbox.endRecord();
    if (outbox.isFlooded()) {
      throw new GrapheneException(Reason.OVERLOADED, "the peer sends but does not read");
    }
  }

  static GrapheneException unexpected(Frame frame) {
    return Reader.malformed("a " + frame.getClass().getSimpleName() + " frame is out of place");
  }

  private void sort(Frame frame) {
    switch (frame) {
      case Frame.Data data -> {
        if (!inbox.data(data)) {
          streams.data(data);
        }
      }
      case Frame.Sign sign -> inbox.sign(sign);
      case Frame.Credit credit -> streams.credit(credit);
      case Frame.Datagram datagram -> streams.datagram(datagram);
      case Frame.End end -> streams.end(end);
      default -> {
        if (frame instanceof Frame.Reset reset) {
          streams.reset(reset);
        }
        receiveFrame(frame);
      }
    }
  }
}
