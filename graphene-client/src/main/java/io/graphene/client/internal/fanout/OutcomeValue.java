package io.graphene.client.internal.fanout;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Response;
import io.graphene.client.FanOut.Outcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An {@link Outcome}. It has exactly one of an answer and a reason why not. */
record OutcomeValue(
    int index,
    String address,
    Keying keying,
    @Nullable Response answer,
    @Nullable GrapheneException whyNot)
    implements Outcome {

  @Override
  public Response response() {
    if (whyNot != null) {
      throw whyNot;
    }
    return requireNonNull(answer);
  }

  @Override
  public Optional<GrapheneException> failure() {
    return Optional.ofNullable(whyNot);
  }

  @Override
  public String toString() {
    return "Outcome[%s, %s, %s]"
        .formatted(address, keying, whyNot == null ? answer : whyNot.getMessage());
  }
}
