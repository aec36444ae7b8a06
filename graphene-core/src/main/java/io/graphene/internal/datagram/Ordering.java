package io.graphene.internal.datagram;

import io.graphene.Reason;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works out which earlier groups a group must wait for at the receiver. */
final class Ordering {
  /** Frames that concern no call keep their order among themselves. */
  private static final long NO_CALL = 0;

  // The last unacknowledged group of each call.
  private final Map<Long, Long> lastGroup = new HashMap<>();

  /**
   * What a group's frames concern.
   *
   * @param afterAll whether it waits for every earlier group
   * @param closes whether it ends the connection
   * @param loose whether it is an unreliable datagram
   */
  record Concerns(List<Long> calls, boolean afterAll, boolean closes, boolean loose) {
    static Concerns of(Slice frames) {
      List<Long> calls = new ArrayList<>(1);
      boolean afterAll = false;
      Frame frame = null;
      for (Reader in = new Reader(frames); in.hasMore(); ) {
        frame = Frame.read(in);
        afterAll |= waitsForAll(frame);
        if (!(frame instanceof Frame.Sign sign && sign.number() == Frame.Sign.BATCH)) {
          calls.add(frame instanceof Frame.OfCall ofCall ? ofCall.number() : NO_CALL);
        }
      }
      return new Concerns(
          calls, afterAll, frame instanceof Frame.Close, frame instanceof Frame.Datagram);
    }

    private static boolean waitsForAll(Frame frame) {
      return frame instanceof Frame.Finish
          || frame instanceof Frame.Close
          || frame instanceof Frame.Rekey
          // This one must follow the PONG that corrects the session's age.
          || (frame instanceof Frame.Reset reset
              && !reset.mayHaveRun()
              && reset.why().reason() == Reason.DEADLINE_EXCEEDED);
    }
  }

  /** Returns how far back each group lies that this one waits for. */
  List<Long> add(long group, Concerns concerns) {
    List<Long> distances = new ArrayList<>(1);
    for (Long call : concerns.calls) {
      Long last = lastGroup.put(call, group);
      if (last != null && last != group && !concerns.afterAll) {
        distances.add(group - last);
      }
    }
    return distances;
  }

  /** Forgets a group that the peer has released. */
  void remove(long group, Concerns concerns) {
    concerns.calls.forEach(call -> lastGroup.remove(call, group));
  }
}
