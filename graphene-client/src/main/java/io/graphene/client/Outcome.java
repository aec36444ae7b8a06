package io.graphene.client;

import io.graphene.GrapheneException;
import io.graphene.Response;
import java.util.Optional;

/** What came of one instance's task in a {@link FanOut}: a response or a failure. */
public interface Outcome {
  /** Returns the instance's place in the target, from 0. */
  int index();

  /** Returns the instance as {@code HOST:PORT}. */
  String address();

  /** Returns where the keys of the instance's session came from. */
  Keying keying();

  /**
   * Returns the response. Its {@link Response#peer} is the member that answered.
   *
   * @throws GrapheneException the failure, if there is one
   */
  Response response();

  /** Returns why there is no response, which also says whether the task may have run. */
  Optional<GrapheneException> failure();

  /** Where a session's keys came from. */
  enum Keying {
    /** The PUB that this step sent to all. */
    SHARED,
    /** A PUB for this instance alone, since it missed the round or its session ran out. */
    RECOVERY,
    /** An earlier step. */
    REUSED,
    /** Nowhere: no handshake succeeded. */
    NONE
  }
}
