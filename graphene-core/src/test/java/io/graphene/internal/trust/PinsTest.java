package io.graphene.internal.trust;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.TrustAnchor;
import org.junit.jupiter.api.Test;

class PinsTest {
  @Test
  void oneKeyCannotBePinnedUnderTwoNames() {
    PinnedIdentity orders = PinnedIdentity.generate("orders");
    Identity billing = PinnedIdentity.of("billing", orders.credentials().keys(), null);

    assertThat(failureOf(() -> TrustAnchor.pinning(orders, billing)))
        .hasMessageContaining("both orders and billing");
    assertThat(((Pins) TrustAnchor.pinning(orders, orders)).members()).hasSize(1);
  }
}
