package io.graphene;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure, with a typed {@link Reason} and a message that names the cause. */
public final class GrapheneException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;
  private final boolean mayHaveRun;

  /** Creates a failure that left no call running. */
  public GrapheneException(Reason reason, String message) {
    this(reason, message, false, null);
  }

  /** Creates a failure that left no call running, with its cause. */
  public GrapheneException(Reason reason, String message, @Nullable Throwable cause) {
    this(reason, message, false, cause);
  }

  /** Creates a failure, and says whether the call that it ends may have run. */
  public GrapheneException(
      Reason reason, String message, boolean mayHaveRun, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
    this.mayHaveRun = mayHaveRun;
  }

  /** Returns why it failed. */
  public Reason reason() {
    return reason;
  }

  /** Returns false only if the call did not reach its handler and never will. */
  public boolean mayHaveRun() {
    return mayHaveRun;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
