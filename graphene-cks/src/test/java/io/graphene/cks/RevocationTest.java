package io.graphene.cks;

import static io.graphene.cks.Fleet.assertFails;
import static io.graphene.cks.Fleet.call;
import static io.graphene.cks.Fleet.callOnce;
import static io.graphene.cks.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.ConnectionPolicy;
import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneServer;
import org.junit.jupiter.api.Test;

class RevocationTest extends FleetTest {
  @Test
  void revokingACallerEndsItsCallsReconnectionsAndHandshakes() {
    fleet.init();
    Identity checkout = fleet.enrol("checkout");
    Identity sibling = fleet.enrol("checkout", "sibling");
    GrapheneServer orders = fleet.echo(fleet.enrol("orders"));
    GrapheneClient open = fleet.client(checkout, orders);
    GrapheneClient reconnecting =
        fleet.keep(
            Fleet.clientBuilder(checkout, orders)
                .connectionPolicy(ConnectionPolicy.RECONNECT)
                .build());
    call(open);
    call(reconnecting);

    assertThat(fleet.admin().revoke(checkout.keyId())).containsExactly(checkout.keyId());

    eventually(() -> assertFails(Reason.REVOKED, () -> call(open)));
    eventually(() -> assertFails(Reason.REVOKED, () -> call(reconnecting)));
    eventually(() -> assertFails(Reason.REVOKED, () -> callOnce(checkout, orders)));
    callOnce(sibling, orders);
  }
}
