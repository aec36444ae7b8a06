package io.graphene.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.graphene.Request;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.Insider;
import io.graphene.sim.World;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DeclaredLengthTest {
  private final World world = new World();

  @Test
  void bodiesThatAreDeclaredAndThenCancelledCostNoMemory() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Insider client = Insider.client(world, World.UNSIGNED);
    Frame.Body declared = new Frame.Body(Limits.DEFAULT_MAX_BODY, Slice.of(new byte[1]));
    List<Frame> frames = new ArrayList<>();
    for (int call = 1; call <= 100; call++) {
      frames.add(new Frame.Call(call, false, 60_000, "echo", Map.of(), declared));
      frames.add(new Frame.Reset(call, true, Refusal.NONE));
    }
    long before = threads.getCurrentThreadAllocatedBytes();

    client.send(frames.toArray(Frame[]::new));

    assertThat(client.frames()).hasSize(100);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .isLessThan(Limits.DEFAULT_MAX_BODY);
  }

  @Test
  void aBodyWhoseFirstRecordsAreHeldApartArrivesWholeAndVerifies() {
    byte[] body = new byte[5 << 20];
    new Random(1).nextBytes(body);

    assertThat(world.client().call(Request.of("echo", body)).body()).isEqualTo(body);
  }
}
