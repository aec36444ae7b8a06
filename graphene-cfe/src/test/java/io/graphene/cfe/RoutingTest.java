package io.graphene.cfe;

import static io.graphene.ConnectionPolicy.NEW_SESSION;
import static io.graphene.ConnectionPolicy.RECONNECT;
import static io.graphene.cfe.Fleet.soon;
import static io.graphene.cfe.Fleet.who;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Request;
import io.graphene.client.GrapheneClient;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real clients and instances, with front ends between them. */
class RoutingTest {
  @AutoClose private final Fleet fleet = new Fleet();
  private final int a = fleet.instance("a").port();
  private final int b = fleet.instance("b").port();
  private final int c = fleet.instance("c").port();

  @Test
  void newSessionsGoRoundRobin() {
    FrontEnd frontEnd = fleet.frontEnd(a, b, c);
    GrapheneClient client = fleet.client(NEW_SESSION, frontEnd.port());

    List<String> served =
        IntStream.range(0, 6).mapToObj(i -> whoThenIdle(client, frontEnd)).toList();

    assertThat(served).containsExactly("a", "b", "c", "a", "b", "c");
    assertThat(frontEnd.counts().newSessions()).isEqualTo(6);
  }

  @Test
  void aReconnectionReturnsToItsOwnInstance() {
    FrontEnd frontEnd = fleet.frontEnd(a, b, c);

    for (String label : List.of("a", "b", "c")) {
      GrapheneClient client = fleet.client(RECONNECT, frontEnd.port());
      for (int i = 0; i < 4; i++) {
        assertThat(whoThenIdle(client, frontEnd)).isEqualTo(label);
      }
    }

    assertThat(frontEnd.counts().newSessions()).isEqualTo(3);
    assertThat(frontEnd.counts().reconnections()).isEqualTo(9);
  }

  @ParameterizedTest
  @EnumSource
  void bodiesOfEverySizePassThrough(ConnectionPolicy policy) {
    GrapheneClient client = fleet.client(policy, fleet.frontEnd(a).port());

    for (int size : new int[] {0, 100, 65_536, 3_000_000}) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      assertThat(Arrays.equals(client.send(Request.of("echo", body)).body(), body)).isTrue();
    }
  }

  private static String whoThenIdle(GrapheneClient client, FrontEnd frontEnd) {
    String label = who(client);
    soon().until(() -> frontEnd.counts().open() == 0);
    return label;
  }
}
