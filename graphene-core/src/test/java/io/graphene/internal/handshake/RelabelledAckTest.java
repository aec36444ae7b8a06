package io.graphene.internal.handshake;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.sim.World;
import org.junit.jupiter.api.Test;

class RelabelledAckTest {
  @Test
  void anAckThatArrivesAsAnErrMakesNoSession() {
    World world = new World();
    world.tap =
        (from, message) ->
            Message.decode(Slice.of(message)) instanceof Message.Ack ack
                ? new Message.SealedErr(ack.answer()).encode()
                : message;

    assertThat(reasonOf(() -> world.client().call("pay"))).isEqualTo(Reason.TAMPERED);
  }
}
