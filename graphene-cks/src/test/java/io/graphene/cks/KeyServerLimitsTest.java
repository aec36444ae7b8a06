package io.graphene.cks;

import static io.graphene.testing.Failing.failureOf;
import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.client.internal.directory.Call;
import io.graphene.client.internal.directory.Enrolment;
import io.graphene.client.internal.directory.KeyServerLink;
import io.graphene.internal.trust.EnrolledIdentity;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the key server does with requests past its limits. */
class KeyServerLimitsTest extends FleetTest {
  @Test
  void aLargeRequestOrBatchOrALongLivedTokenIsRefused() {
    Identity member = fleet.init().enrol("orders");
    KeyServerLink link = fleet.keep(KeyServerLink.of(EnrolledIdentity.of(member)));
    Call.Keys full = new Call.Keys(Collections.nCopies(128, member.keyId()));
    Call.Keys over = new Call.Keys(Collections.nCopies(129, member.keyId()));
    Call.Keys large = new Call.Keys(List.of("0".repeat(256 << 10)));

    assertThat(link.call(Call.RECORDS, full).join().records()).isNotEmpty();
    assertThat(failureOf(link.call(Call.RECORDS, over)::join)).hasMessageContaining("1 to 128");
    assertThat(reasonOf(link.call(Call.RECORDS, large)::join)).isEqualTo(Reason.TOO_LARGE);
    assertThat(failureOf(() -> fleet.admin().token("orders", Duration.ofDays(3651), 1)))
        .hasMessageContaining("10 years");
  }

  @Test
  void aMemberMayRotateSixteenTimesInARow() {
    fleet.init().enrol("orders");
    Runnable rotate = () -> Enrolment.rotate(Identity.load(dir.resolve("orders")), List.of());
    for (int i = 0; i < 16; i++) {
      rotate.run();
    }

    assertThat(failureOf(rotate::run)).hasMessageContaining("rotated 16 times");
  }
}
