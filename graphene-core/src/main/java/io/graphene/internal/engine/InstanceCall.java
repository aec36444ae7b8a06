package io.graphene.internal.engine;

import io.graphene.IncomingRequest;
import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.Response;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Refusal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A call that is with the application. Any thread may use it. Once {@link #begin} has said yes,
 * exactly one of {@link #respond}, {@link #accept} and {@link #fail} must follow.
 */
public final class InstanceCall implements IncomingRequest {
  static final Refusal TOO_LATE =
      new Refusal(Reason.DEADLINE_EXCEEDED, "the call's deadline passed at the instance");

  private static final Response ACCEPTED = Response.of(new byte[0]);

  private final InstanceCalls calls;
  private final Head head;
  private final byte[] body;
  private final @Nullable SignedReceipt proof;
  private final long cost;
  private final CompletableFuture<Void> abandoned = new CompletableFuture<>();

  record Head(
      long number,
      boolean stream,
      KeyRecord caller,
      String method,
      Map<String, String> headers,
      long deadline) {}

  InstanceCall(
      InstanceCalls calls, Head head, byte[] body, @Nullable SignedReceipt proof, long cost) {
    this.calls = calls;
    this.head = head;
    this.body = body;
    this.proof = proof;
    this.cost = cost;
  }

  /**
   * Returns whether the handler may run now. If not, the call has been dealt with: it is over, or
   * it will be dispatched again when the client has caught up with its responses.
   */
  public boolean begin() {
    if (abandoned.isDone() || driver().now() - head.deadline > 0) {
      fail(TOO_LATE, false);
      return false;
    }
    if (calls.isCongested()) {
      driver().execute(() -> calls.park(this));
      return false;
    }
    return true;
  }

  /** Answers the call. */
  public void respond(Response response) {
    int limit = calls.connection.engine.settings.maxBody();
    if (response.body().length > limit) {
      fail(Limits.tooLarge("response", response.body().length, limit), true);
      return;
    }
    calls.addBacklog(response.body().length);
    finish(() -> calls.reply(this, response, null));
  }

  /** Opens the stream that the call asked for. */
  public void accept(StreamEnd owner) {
    finish(() -> calls.reply(this, ACCEPTED, owner));
  }

  /** Ends the call in failure. The caller reads the refusal. */
  public void fail(Refusal why, boolean mayHaveRun) {
    finish(() -> calls.fail(this, why, mayHaveRun));
  }

  /** Returns whether the caller asks for a stream, not a response. */
  public boolean isStream() {
    return head.stream;
  }

  /** Returns the caller's key record. */
  public KeyRecord caller() {
    return head.caller;
  }

  /** Returns the suite of the caller's session. */
  public SuiteSpec suite() {
    return calls.suite;
  }

  /** Returns the id of the connection, for logs. */
  public String connectionId() {
    return calls.connection.id();
  }

  /** Returns the far end of the connection as HOST:PORT, which may be a front end's. */
  public String remote() {
    return calls.connection.link.remote();
  }

  /** Returns the connection's thread. */
  public Driver driver() {
    return calls.connection.driver;
  }

  @Override
  public Peer peer() {
    return head.caller.peer();
  }

  @Override
  public String method() {
    return head.method;
  }

  @Override
  public Map<String, String> headers() {
    return head.headers;
  }

  @Override
  public byte[] body() {
    return body;
  }

  @Override
  public Optional<Receipt> receipt() {
    return Optional.ofNullable(proof);
  }

  @Override
  public Duration timeLeft() {
    return Duration.ofNanos(Math.max(0, head.deadline - driver().now()));
  }

  @Override
  public CompletionStage<Void> cancellation() {
    return abandoned.minimalCompletionStage();
  }

  long number() {
    return head.number;
  }

  @Nullable SignedReceipt proof() {
    return proof;
  }

  void abandon() {
    abandoned.complete(null);
  }

  private void finish(Runnable onConnection) {
    calls.connection.engine.budget.give(cost);
    driver().execute(onConnection);
  }
}
