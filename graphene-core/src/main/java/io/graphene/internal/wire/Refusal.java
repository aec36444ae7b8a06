package io.graphene.internal.wire;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.log.Text;
import java.util.Locale;

/** A reason and a few words about it, as one peer tells them to the other. */
public record Refusal(Reason reason, String detail) {
  /** An end that is nobody's fault. */
  public static final Refusal NONE = new Refusal(Reason.CLOSED, "");

  /** Keeps the words short and printable, whichever side they come from. */
  public Refusal {
    detail = detail.isEmpty() ? detail : Text.printable(detail);
  }

  /** Returns what to tell the peer about a failure. */
  public static Refusal of(GrapheneException failure) {
    return new Refusal(failure.reason(), failure.getMessage());
  }

  /** Reads a refusal. */
  public static Refusal read(Reader in) {
    return new Refusal(in.reason(), in.text());
  }

  /** Writes this refusal. */
  public void write(Writer out) {
    out.reason(reason).text(detail);
  }

  /** Returns the exception for this refusal. */
  public GrapheneException toException(boolean mayHaveRun) {
    String words = reason.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return new GrapheneException(reason, detail.isEmpty() ? words : detail, mayHaveRun, null);
  }
}
