package io.graphene.internal.handshake;

import static io.graphene.vectors.Vectors.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.SuiteSpec;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyScheduleTest {
  @Test
  void oneLayerGivesThePublishedKeys() {
    KeySchedule keys = derive(SuiteSpec.DEFAULT, "handshake/hash");

    assertThat(keys.chains()).map(Secret::expose).containsExactly(bytes("handshake/chain"));
    assertThat(keys.saltKeys()).map(Secret::expose).containsExactly(bytes("handshake/saltKey"));
  }

  @Test
  void twoLayersGiveThePublishedKeys() {
    KeySchedule keys = derive(SuiteSpec.DIVERSE_2, "diverse2/hash");

    assertThat(keys.chains())
        .map(Secret::expose)
        .containsExactly(bytes("diverse2/chain0"), bytes("diverse2/chain1"));
    assertThat(keys.saltKeys())
        .map(Secret::expose)
        .containsExactly(bytes("diverse2/saltKey0"), bytes("diverse2/saltKey1"));
  }

  private static KeySchedule derive(SuiteSpec suite, String hash) {
    return KeySchedule.derive(
        suite,
        bytes(hash),
        List.of(new Secret(bytes("handshake/k1")), new Secret(bytes("handshake/k2"))),
        List.of(new Secret(bytes("handshake/mlKemSecret"))));
  }
}
