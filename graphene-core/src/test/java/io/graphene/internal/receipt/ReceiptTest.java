package io.graphene.internal.receipt;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.TrustAnchor;
import io.graphene.sim.World;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class ReceiptTest {
  private final World world = new World();
  private final TrustAnchor anchor = world.clientKeys.anchor();
  private String json;

  @BeforeEach
  void callInABatchOfThree() {
    world.handler =
        call -> call.respond(Response.of(201, "made".getBytes(UTF_8)).header("id", "7"));
    World.Client client = world.client();
    var calls =
        Stream.of("one", "two", "three")
            .map(body -> client.start(Request.of("orders.put", body)))
            .toList();
    json = new String(world.time.await(calls.get(1)).receipt().orElseThrow().toJson(), UTF_8);
  }

  @Test
  void aReceiptTellsOfItsOwnMessage() {
    Receipt receipt = parse(json);

    assertThat(receipt.verify(anchor)).isEqualTo(Receipt.Revocation.NOT_REVOKED);
    assertThat(
            List.<Object>of(
                receipt.isResponse(), receipt.method(), receipt.status(), receipt.headers()))
        .containsExactly(true, "orders.put", 201, Map.of("id", "7"));
    assertThat(receipt.time()).isBetween("2030-01-01T00:00:00Z", "2030-01-01T00:00:01Z");
    assertThat(receipt.matchesResponse("made".getBytes(UTF_8))).isTrue();
    assertThat(receipt.matchesResponse("two".getBytes(UTF_8))).isFalse();
    assertThat(receipt.matchesRequest("two".getBytes(UTF_8))).isTrue();
    assertThat(receipt.matchesRequest("one".getBytes(UTF_8))).isFalse();
    assertThat(json).contains("\"batchSize\" : 3");
  }

  @Test
  void changingAnyByteOfAnyFieldIsCaught() throws IOException {
    List<String> fields = new ArrayList<>();
    collectText(new ObjectMapper().readTree(json), fields);
    assertThat(fields).hasSize(12);

    for (String field : fields) {
      byte[] bytes = Base64.getDecoder().decode(field);
      for (int i = 0; i < bytes.length; i++) {
        byte[] changed = bytes.clone();
        changed[i] ^= 1;
        assertRefused(json.replace(field, Base64.getEncoder().encodeToString(changed)));
      }
    }
    assertRefused(json.replace("\"index\" : 1", "\"index\" : 0"));
    assertRefused(json.replace("\"batchSize\" : 3", "\"batchSize\" : 4"));
    assertRefused(json.replaceFirst("\"request\" : \"[^\"]*\",", ""));
  }

  @Test
  void anotherAnchorDoesNotVouchForIt() {
    assertThat(reasonOf(() -> parse(json).verify(new World().clientKeys.anchor())))
        .isEqualTo(Reason.UNKNOWN_KEY);
  }

  @Test
  void aRevokedSignerIsReportedWhateverTimeItClaimed() {
    world.clientKeys.revoke(world.instanceKeys.keyId());

    assertThat(parse(json).verify(anchor)).isEqualTo(Receipt.Revocation.REVOKED);
  }

  @Test
  void aReceiptSavedOnWindowsStillVerifies() {
    assertThat(parse("\uFEFF" + json.replace("\n", "\r\n") + "\r\n").id())
        .isEqualTo(parse(json).id());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{}", "{\"format\": 1", "not json"})
  void whatIsNotAReceiptIsRefused(String text) {
    assertThat(failureOf(() -> parse(text))).hasMessageStartingWith("the receipt is not valid");
  }

  private void assertRefused(String changed) {
    assertThat(changed).isNotEqualTo(json);
    assertThat(reasonOf(() -> parse(changed).verify(anchor)))
        .isIn(Reason.MALFORMED, Reason.BAD_SIGNATURE, Reason.UNKNOWN_KEY, Reason.UNSUPPORTED_SUITE);
  }

  private static Receipt parse(String text) {
    return Receipt.parse(text.getBytes(UTF_8));
  }

  private static void collectText(JsonNode node, List<String> found) {
    if (node.isString()) {
      found.add(node.asString());
    }
    node.forEach(child -> collectText(child, found));
  }
}
