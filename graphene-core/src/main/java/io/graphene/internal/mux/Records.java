package io.graphene.internal.mux;

import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;

/**
 * The record layer: it takes groups of frames, and hands each to the peer's engine whole and once.
 * It owns every cipher that it is given. No method calls back into the engine.
 */
public interface Records {
  /** Seals the groups that are sent from now on with these keys. */
  void sealWith(Outbox.Keys keys);

  /** Takes the full key for the peer's next groups. */
  void openWith(RecordCipher cipher);

  /** Takes the key for what travels with a RECON. It lasts until the full key opens a record. */
  void openEarlyWith(RecordCipher cipher);

  /** Returns the frames of a REQ or RES that came as a message. */
  Slice open(Message.Sealed record);

  /** Copies one group of frames, to leave with the current flush. */
  void send(Slice frames);

  /**
   * Returns whether groups arrive in the order that they were sent. If not, a group waits only for
   * the earlier groups of its own calls, so unrelated calls are best kept in separate groups.
   */
  default boolean keepsOrder() {
    return true;
  }

  /** Returns whether no group is known to be on its way, behind one that has arrived. */
  default boolean isCaughtUp() {
    return true;
  }

  /** Runs a task, perhaps at once, when no later group can overtake those sent so far. */
  default void whenNoneCanOvertake(Runnable task) {
    task.run();
  }

  /** Says that the engine has sent its last. The keys are erased as soon as that has left. */
  void finish();
}
