package io.graphene.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.mux.IncomingMessage;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.OutgoingMessage;
import io.graphene.internal.mux.Ranges;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.session.InstanceSession;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Headers;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The calls of one instance connection, from their heads until their answers are written. */
final class InstanceCalls {
  /** What a call costs beside its body and headers, so that empty calls are bounded too. */
  private static final int OVERHEAD = 2048;

  /** How long after a call's deadline its client has to reset it, before the instance does. */
  private static final long RESET_DUE = SECONDS.toNanos(10);

  final InstanceConnection connection;
  final SuiteSpec suite;
  final Ranges numbersUsed;
  private final InstanceEngine engine;
  private final InstanceEstablished established;
  private final Map<Long, Entry> open = new HashMap<>();
  private final Deque<InstanceCall> parked = new ArrayDeque<>(1);

  // Bytes of responses that wait to be written. Handlers add to it from their own threads.
  private final AtomicLong backlog = new AtomicLong();

  InstanceCalls(
      InstanceConnection connection, InstanceEstablished established, Ranges numbersUsed) {
    this.connection = connection;
    this.numbersUsed = numbersUsed;
    this.engine = connection.engine;
    this.established = established;
    this.suite = established.inbox.session().suite();
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  boolean hasParked() {
    return !parked.isEmpty();
  }

  void receive(Frame.Call head) {
    if (!useNumber(head.number()) || (head.stream() && head.body().length() > 0)) {
      throw Reader.malformed("a call repeats a number, or a stream has a body");
    }
    Entry entry = new Entry(head);
    Refusal refusal = admit(entry);
    if (refusal != null) {
      refuse(head.number(), false, refusal);
    }
    if (head.stream()) {
      entry.deliver(new byte[0], null);
    } else if (refusal == null || head.body().whole()) {
      established.inbox.begin(head.number(), head.body(), entry);
    }
  }

  /** Ends a call early. The client is always answered, so that it can forget the call. */
  void cancel(long number, Refusal why) {
    Entry entry = open.get(number);
    if (entry != null) {
      entry.abandon(why.reason());
      refuse(number, entry.call != null, why);
    }
  }

  /** Ends the calls whose callers have stopped waiting. */
  void expire(long now) {
    if (!open.isEmpty()) {
      List.copyOf(open.values()).stream()
          .filter(entry -> now - entry.deadline > RESET_DUE)
          .forEach(entry -> cancel(entry.number, InstanceCall.TOO_LATE));
    }
  }

  void abandonAll(GrapheneException why) {
    if (!open.isEmpty()) {
      List.copyOf(open.values()).forEach(entry -> entry.abandon(why.reason()));
    }
    resume();
  }

  /** Returns, on any thread, whether the client is so far behind that no handler should start. */
  boolean isCongested() {
    return backlog.get() > Outbox.WINDOW && !connection.isEnded();
  }

  /** Holds a call back until responses have drained. */
  void park(InstanceCall call) {
    parked.add(call);
    resume();
  }

  void resume() {
    while (!parked.isEmpty() && !isCongested()) {
      engine.dispatcher.dispatch(parked.remove());
    }
  }

  /** Counts a response, on any thread, from the moment that it exists. */
  void addBacklog(long bytes) {
    backlog.addAndGet(bytes);
    engine.budget.take(bytes);
  }

  /** Takes a handler's response, or its acceptance of a stream. */
  void reply(InstanceCall call, Response response, @Nullable StreamEnd stream) {
    Entry entry = open.get(call.number());
    Reply reply = new Reply(call, response, stream);
    if (entry == null) {
      reply.discard();
    } else {
      entry.reply = reply;
      established.outbox.addMessage(reply);
    }
  }

  /** Takes a handler's failure. */
  void fail(InstanceCall call, Refusal why, boolean mayHaveRun) {
    Entry entry = open.get(call.number());
    if (entry != null) {
      entry.close(why.reason());
      refuse(entry.number, mayHaveRun, why);
    }
  }

  /** Returns whether a number is new. Where calls can overtake, lower ones may be yet to come. */
  private boolean useNumber(long number) {
    if (numbersUsed.runs() == 0) {
      numbersUsed.add(0, established.session().lastRun() + 1);
    }
    boolean fresh = numbersUsed.add(number);
    if (connection.records.keepsOrder()) {
      numbersUsed.add(0, number);
    }
    // Each gap but the first is a call in flight.
    return fresh && numbersUsed.runs() <= Limits.CALLS_IN_FLIGHT + 2;
  }

  private void refuse(long number, boolean mayHaveRun, Refusal why) {
    if (why.reason() == Reason.DEADLINE_EXCEEDED) {
      // If the client still has time, its idea of the session's age is off; this corrects it.
      established.pong();
    }
    established.outbox.send(new Frame.Reset(number, mayHaveRun, why));
  }

  private @Nullable Refusal admit(Entry entry) {
    if (entry.length > engine.settings.maxBody()) {
      return Limits.tooLarge("request", entry.length, engine.settings.maxBody());
    }
    if (open.size() >= Limits.CALLS_IN_FLIGHT) {
      return new Refusal(
          Reason.OVERLOADED, "calls in flight are at their limit of " + Limits.CALLS_IN_FLIGHT);
    }
    if (!engine.budget.tryTake(entry.cost())) {
      return engine.budget.exhausted();
    }
    open.put(entry.number, entry);
    return null;
  }

  /** One call. It holds its share of the budget until the handler takes that over. */
  private final class Entry implements IncomingMessage {
    final long number;
    final long length;
    final long deadline;
    private final boolean stream;
    private final String method;
    private final Map<String, String> headers;
    private final long receivedAt = connection.heardAt();
    @Nullable InstanceCall call;
    @Nullable Reply reply;

    Entry(Frame.Call head) {
      number = head.number();
      length = head.body().length();
      deadline = established.session().timeOf(head.deadline());
      stream = head.stream();
      method = head.method();
      headers = head.headers();
    }

    long cost() {
      return OVERHEAD
          + (stream ? MuxStream.FIRST_WINDOW : length)
          + (headers.isEmpty() ? 0 : Headers.MAX_BYTES);
    }

    @Override
    public Content content(BodyDigest digest) {
      return new Content(number, method, headers, 0, digest, null);
    }

    @Override
    public void deliver(byte[] body, @Nullable SignedReceipt receipt) {
      InstanceSession session = established.session();
      if (!open.containsKey(number)) {
        return;
      }
      if (connection.heardAt() - deadline > 0) {
        cancel(number, InstanceCall.TOO_LATE);
      } else if (session.run(connection, number)) {
        call =
            new InstanceCall(
                InstanceCalls.this,
                new InstanceCall.Head(number, stream, session.peer(), method, headers, deadline),
                body,
                receipt,
                cost());
        engine.dispatcher.dispatch(call);
      }
    }

    void abandon(Reason reason) {
      close(reason);
      established.inbox.drop(number);
      if (reply != null) {
        established.outbox.drop(reply);
        reply.discard();
      }
      if (call == null) {
        engine.budget.give(cost());
      } else {
        call.abandon();
      }
    }

    void close(@Nullable Reason failure) {
      open.remove(number);
      engine.settings.events().call(connection.driver.now() - receivedAt, failure);
    }
  }

  private final class Reply extends OutgoingMessage {
    private final InstanceCall call;
    private final Response response;
    private final @Nullable StreamEnd stream;

    Reply(InstanceCall call, Response response, @Nullable StreamEnd stream) {
      super(response.body(), response.headers());
      this.call = call;
      this.response = response;
      this.stream = stream;
    }

    @Override
    protected long writeHead(Writer record, Frame.Body first) {
      long lease = engine.sessions.lease(established.session(), established.outbox.flushedAt());
      new Frame.Reply(call.number(), lease, response.status(), response.headers(), first)
          .write(record);
      return call.number();
    }

    @Override
    protected @Nullable Content content(BodyDigest digest) {
      return stream != null
          ? null
          : new Content(
              number(), call.method(), response.headers(), response.status(), digest, call.proof());
    }

    @Override
    protected void written() {
      addBacklog(-length());
      requireNonNull(open.get(number())).close(null);
      if (stream != null) {
        established.streams.open(number(), stream);
      }
    }

    void discard() {
      addBacklog(-length());
      if (stream != null) {
        stream.closed(new GrapheneException(Reason.CANCELLED, "the caller stopped waiting"));
      }
    }
  }
}
