package io.graphene.internal.receipt;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.wire.Writer;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MerkleTreeTest {
  @Test
  void everyTreeHasTheRfcsRootAndEveryPathLeadsToIt() {
    for (int size :
        IntStream.concat(IntStream.rangeClosed(1, 35), IntStream.of(255, 256)).toArray()) {
      List<byte[]> leaves =
          IntStream.range(0, size)
              .mapToObj(i -> Hash.BLAKE2B.shortDigest(MerkleTree.leaf().number(i).view()))
              .toList();
      MerkleTree tree = new MerkleTree(Hash.BLAKE2B, leaves);

      assertThat(tree.root()).isEqualTo(byDefinition(leaves));
      for (int i = 0; i < size; i++) {
        assertThat(MerkleTree.climb(Hash.BLAKE2B, leaves.get(i), i, size, tree.path(i)))
            .isEqualTo(tree.root());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 2, 0", "0, 2, 2", "2, 2, 0", "-1, 2, 1", "0, 0, 0"})
  void aPathThatDoesNotFitIsRefused(int index, int size, int length) {
    List<byte[]> path = Collections.nCopies(length, new byte[32]);

    assertThat(reasonOf(() -> MerkleTree.climb(Hash.BLAKE2B, new byte[32], index, size, path)))
        .isEqualTo(Reason.MALFORMED);
  }

  /** RFC 9162, section 2.1.1. */
  private static byte[] byDefinition(List<byte[]> leaves) {
    if (leaves.size() == 1) {
      return leaves.get(0);
    }
    int split = Integer.highestOneBit(leaves.size() - 1);
    return Hash.BLAKE2B.shortDigest(
        new Writer()
            .u8(1)
            .raw(byDefinition(leaves.subList(0, split)))
            .raw(byDefinition(leaves.subList(split, leaves.size())))
            .view());
  }
}
