package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.sim.Tape;
import io.graphene.sim.Wire;
import io.graphene.sim.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AlteredLengthTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRecordWhoseLengthWasRaisedDoesNotHangItsConnection(boolean fromClient) {
    World world = new World();
    World.Client client = world.client();
    List<Tape> stream = client.openStream();
    world.tap =
        (from, message) -> {
          if (from.isClient() == fromClient) {
            world.tap = Wire.Tap.NONE;
            message[2] |= (byte) 0x80;
          }
          return message;
        };
    var _ = client.start(request("altered"));

    world.time.pass(Duration.ofSeconds(46));

    assertThat(stream).allMatch(end -> end.closed && end.failure != null);
    assertThat(client.call("next")).isEqualTo("next");
  }
}
