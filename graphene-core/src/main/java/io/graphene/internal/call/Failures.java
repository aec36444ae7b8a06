package io.graphene.internal.call;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;

/** Turns whatever went wrong into the one exception that Graphene reports. */
public final class Failures {
  private Failures() {}

  /** Returns the failure inside a future's wrapping. */
  public static Throwable unwrap(Throwable failure) {
    boolean wrapped =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    Throwable cause = failure.getCause();
    return wrapped && cause != null ? unwrap(cause) : failure;
  }

  /** Returns a failure with a reason. One that had none is a fault in Graphene. */
  public static GrapheneException typed(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof GrapheneException typed) {
      return typed;
    }
    return cause instanceof RejectedExecutionException
        ? new GrapheneException(Reason.OVERLOADED, "too much work is waiting; try again", cause)
        : new GrapheneException(Reason.INTERNAL, "internal error", cause);
  }
}
