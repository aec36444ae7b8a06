package io.graphene.internal.engine;

import static io.graphene.sim.World.request;
import static io.graphene.testing.Failing.reasonOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.sim.World;
import io.graphene.testing.FakeDirectory;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RedialTest {
  @Test
  void failuresFromAnEarlierCallCostALaterOneNoAddress() {
    World world = new World();
    FakeDirectory stranger =
        new FakeDirectory(
            FakeDirectory.credentials(World.SERVICE), world.instanceKeys.sealingSecret());
    stranger.learn(world.clientKeys);
    world.addresses = 2;
    world.otherKeys.put(0, stranger);
    world.instance(1).crash(false, SECONDS.toNanos(1));
    World.Client client = world.client();
    assertThat(reasonOf(() -> client.call(request("early").timeout(Duration.ofMillis(10)))))
        .isEqualTo(Reason.DEADLINE_EXCEEDED);
    world.time.pass(Duration.ofSeconds(2));

    assertThat(client.call("later")).isEqualTo("later");
  }
}
