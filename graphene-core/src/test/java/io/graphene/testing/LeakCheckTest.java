package io.graphene.testing;

import io.netty.buffer.ByteBufAllocator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
  @Test
  void findsABufferThatWasNeverReleased() {
    ByteBufAllocator.DEFAULT.directBuffer(1).writeByte(1);

    Awaitility.await().until(() -> !LeakCheck.collect().isEmpty());
  }
}
