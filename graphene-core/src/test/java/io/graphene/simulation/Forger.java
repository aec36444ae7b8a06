package io.graphene.simulation;

import io.graphene.Reason;
import io.graphene.internal.wire.Health;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.simulation.Report.Event;
import java.util.Arrays;
import java.util.List;

/** What can be made of bytes without their keys. */
record Forger(Scene scene) {
  byte[] garble(byte[] bytes) {
    scene.count(Event.FORGERIES);
    byte[] copy = bytes.clone();
    copy[scene.random().nextInt(copy.length)] ^= (byte) (1 << scene.random().nextInt(Byte.SIZE));
    return copy;
  }

  byte[] truncate(byte[] bytes) {
    scene.count(Event.TRUNCATIONS);
    return Arrays.copyOf(bytes, scene.random().nextInt(bytes.length));
  }

  /** Returns a message of a kind that an instance sends. */
  Message answer() {
    scene.count(Event.FORGERIES);
    return switch (scene.random().nextInt(7)) {
      case 0, 1 -> new Message.Exp(scene.random().nextLong(), scene.pick(List.of(Health.values())));
      case 2 -> new Message.ClearErr(Reason.DRAINING);
      case 3 -> new Message.ClearErr(scene.pick(List.of(Reason.values())));
      case 4 -> new Message.SealedErr(scene.bytes(scene.spread(4, 8)));
      case 5 -> new Message.Ack(scene.bytes(scene.spread(4, 8)));
      default -> new Message.Res(Slice.of(scene.bytes(scene.spread(4, 8))));
    };
  }
}
