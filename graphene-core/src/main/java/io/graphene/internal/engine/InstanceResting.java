package io.graphene.internal.engine;

import io.graphene.GrapheneException;
import io.graphene.internal.mux.Ranges;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.wire.Message;

/**
 * An instance's idle connection. It keeps its keys and its call numbers, and none of its queues.
 * Whatever happens next is left to a new {@link InstanceEstablished}.
 */
final class InstanceResting implements State {
  private final InstanceConnection connection;
  private final InstanceSession session;
  private final Ranges numbersUsed;
  private final long sentAt;
  private final long heardAt;

  InstanceResting(
      InstanceConnection connection, InstanceSession session, Ranges numbersUsed, long sentAt) {
    this.connection = connection;
    this.session = session;
    this.numbersUsed = numbersUsed;
    this.sentAt = sentAt;
    this.heardAt = connection.heardAt();
  }

  @Override
  public void receive(Message message) {
    wake().receive(message);
  }

  @Override
  public void tick(long now) {
    if (!isUndisturbed(now)) {
      wake().tick(now);
    }
  }

  @Override
  public void end(GrapheneException why, boolean tellPeer) {
    wake().end(why, tellPeer);
  }

  private boolean isUndisturbed(long now) {
    try {
      connection.engine.checkStanding(session, now);
    } catch (GrapheneException over) {
      return false;
    }
    return connection.heardAt() == heardAt
        && now - heardAt <= Limits.CLIENT_SILENCE
        && !connection.engine.sessions.isDraining();
  }

  private InstanceEstablished wake() {
    InstanceEstablished awake = new InstanceEstablished(connection, session, numbersUsed, sentAt);
    connection.become(awake);
    return awake;
  }
}
