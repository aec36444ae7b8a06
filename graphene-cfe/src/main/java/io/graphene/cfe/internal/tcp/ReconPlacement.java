package io.graphene.cfe.internal.tcp;

import io.graphene.cfe.internal.pool.Instance;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.wire.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.slf4j.event.Level;

/**
 * Takes a RECON to the owner of its route. A call may be riding with it, whose outcome an EXP would
 * leave unknown, so it keeps trying for as long as the owner may be alive.
 */
final class ReconPlacement extends Placement {
  private static final ThrottledLog RETRIES = new ThrottledLog(ReconPlacement.class);

  private final long route;

  ReconPlacement(Arrival arrival, Message.Recon recon) {
    super(arrival, recon);
    this.route = recon.key().route();
  }

  @Override
  void start() {
    Instance owner = pool.owner(route);
    if (owner == null) {
      search();
      return;
    }
    Leg spare = arrival.loop.spares.take(owner);
    if (spare == null) {
      dial(owner);
    } else {
      relay(owner, spare);
    }
  }

  @Override
  void connected(Attempt attempt) {
    relay(attempt.instance, attempt.leg);
  }

  @Override
  void heard(Attempt attempt, ByteBuf bytes) {
    attempt.fail("it spoke first");
  }

  @Override
  void overdue(Attempt attempt) {
    attempt.fail("it does not accept the connection");
  }

  @Override
  void failed(Attempt attempt, String why) {
    RETRIES.log(
        Level.DEBUG, () -> "connection " + id() + " waits for " + attempt.instance + ": " + why);
    search();
  }

  private void relay(Instance owner, Leg leg) {
    // A RECON is good once, so from here on there is no second try.
    arrival.loop.tally.reconnections.increment();
    settle(owner, leg, Unpooled.EMPTY_BUFFER);
    arrival.loop.spares.used(owner);
  }

  private void search() {
    dialWhenFound(pool.awaitOwner(route), arrival::expire);
  }
}
