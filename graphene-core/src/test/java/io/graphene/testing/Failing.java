package io.graphene.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.call.Failures;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Gets at the failure that a test expects. */
public final class Failing {
  private Failing() {}

  /** Returns what the action throws, directly or inside a future's wrapping. */
  public static GrapheneException failureOf(ThrowingCallable action) {
    Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(action);
    assertThat(thrown).as("the failure").isNotNull();
    assertThat(Failures.unwrap(thrown)).isInstanceOf(GrapheneException.class);
    return (GrapheneException) Failures.unwrap(thrown);
  }

  /** Returns the reason of what the action throws. */
  public static Reason reasonOf(ThrowingCallable action) {
    return failureOf(action).reason();
  }
}
