package io.graphene.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.internal.trust.Anchor;
import io.graphene.sim.World;
import io.graphene.testing.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Receipts. The input is a whole file, or it changes one binary field of a true receipt: in its
 * place, or added to it bit by bit, which suits any run's keys. Only the true one may verify.
 */
class ReceiptFuzzTest extends FuzzTarget {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> FIELDS =
      List.of(
          "/keyRecord",
          "/delegation",
          "/binding",
          "/rootSignatures/0",
          "/suite",
          "/handshakeHash",
          "/layers/0/statement",
          "/layers/0/request",
          "/layers/0/path/0",
          "/layers/0/signature");
  private static final int WHOLE_FILE = 2 * FIELDS.size();

  private final byte[] genuine;
  private final Anchor anchor;

  ReceiptFuzzTest() {
    super(
        400,
        2,
        Reason.MALFORMED,
        Reason.UNSUPPORTED_VERSION,
        Reason.UNSUPPORTED_SUITE,
        Reason.UNKNOWN_KEY,
        Reason.BAD_SIGNATURE);
    World world = new World();
    World.Client client = world.client();
    var first = client.start(World.request("one").header("to", "\ufffd"));
    client.call("two");
    genuine = first.join().receipt().orElseThrow().toJson();
    anchor = world.clientKeys.anchor();
  }

  @Override
  protected List<byte[]> examples() throws IOException {
    List<byte[]> examples = new ArrayList<>(List.of(tagged(WHOLE_FILE, genuine)));
    for (int i = 0; i < FIELDS.size(); i++) {
      byte[] value = JSON.readTree(genuine).at(FIELDS.get(i)).binaryValue();
      examples.add(tagged(2 * i, value));
      examples.add(tagged(2 * i + 1, new byte[value.length]));
    }
    return examples;
  }

  @Override
  protected void take(byte[] input) throws IOException {
    int choice = choice(input, WHOLE_FILE + 1);
    byte[] file = choice == WHOLE_FILE ? rest(input) : changed(choice, rest(input));

    Receipt receipt = Receipt.parse(file);

    // A tool may show a receipt before it has verified it.
    assertThat(List.of(receipt.id(), receipt.signer(), receipt.recipient(), receipt.time()))
        .doesNotContainNull();
    receipt.matchesRequest(input);
    receipt.matchesResponse(input);
    byte[] written = receipt.toJson();
    if (choice != WHOLE_FILE) {
      assertThat(JSON.readTree(written).equals(JSON.readTree(file))).as("writes back").isTrue();
    }
    receipt.verify(anchor);
    assertSame(written, genuine);
  }

  private byte[] changed(int choice, byte[] bytes) throws IOException {
    JsonNode tree = JSON.readTree(genuine);
    String field = FIELDS.get(choice / 2);
    byte[] old = tree.at(field).binaryValue();
    for (int i = 0; choice % 2 == 1 && i < Math.min(old.length, bytes.length); i++) {
      bytes[i] ^= old[i];
    }
    int slash = field.lastIndexOf('/');
    JsonNode parent = tree.at(field.substring(0, slash));
    if (parent instanceof ArrayNode list) {
      list.set(0, bytes);
    } else {
      ((ObjectNode) parent).put(field.substring(slash + 1), bytes);
    }
    return JSON.writeValueAsBytes(tree);
  }
}
