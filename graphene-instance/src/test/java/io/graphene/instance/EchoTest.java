package io.graphene.instance;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.client.GrapheneClient;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EchoTest {
  private final Identity orders = Identity.generate("prod/orders");
  private final Identity checkout = Identity.generate("prod/checkout");
  private final TrustAnchor pins = TrustAnchor.pinning(orders, checkout);

  @ParameterizedTest
  @EnumSource
  void bodiesOfEverySizeComeBackWithReceipts(ConnectionPolicy policy) {
    GrapheneServer server =
        GrapheneServer.builder(orders)
            .host("127.0.0.1")
            .port(0)
            .pinnedKeys(pins)
            .allow("prod/*")
            .handle("echo", request -> Response.of(request.body()))
            .start();
    try (GrapheneClient client =
        GrapheneClient.builder(checkout)
            .pinnedKeys(pins)
            .connectionPolicy(policy)
            .target("prod/orders@127.0.0.1:" + server.port())
            .build()) {
      for (int size : new int[] {0, 100, 64_000, 65_536, 65_537, 3_000_000, 16 << 20}) {
        byte[] body = new byte[size];
        new Random(size).nextBytes(body);

        Response response = client.send(Request.of("echo", body));

        Receipt receipt = Receipt.parse(response.receipt().orElseThrow().toJson());
        assertThat(Arrays.equals(response.body(), body)).isTrue();
        assertThat(receipt.verify(pins)).isEqualTo(Receipt.Revocation.NOT_CHECKED);
        assertThat(receipt.matchesRequest(body) && receipt.matchesResponse(body)).isTrue();
      }
    } finally {
      server.shutdown(Duration.ZERO);
    }
  }
}
