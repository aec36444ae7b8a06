package io.graphene.internal.engine;

import io.graphene.Peer;
import io.graphene.Reason;
import io.graphene.internal.call.OutgoingRequest;
import io.graphene.internal.call.ResponseValue;
import io.graphene.internal.mux.IncomingMessage;
import io.graphene.internal.mux.MuxStream;
import io.graphene.internal.mux.Outbox;
import io.graphene.internal.mux.OutgoingMessage;
import io.graphene.internal.mux.StreamEnd;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Refusal;
import io.graphene.internal.wire.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The calls of one client connection, from being taken until the instance has answered them. */
final class ClientCalls {
  private final ClientConnection connection;
  private final ClientEngine engine;
  private final ClientEstablished established;

  // A cancelled call stays here until it is answered, since its response may be in a signed batch.
  private final Set<Attempt> attempts = new LinkedHashSet<>();
  private final Map<Long, Attempt> sent = new HashMap<>();
  private long bytesInFlight;
  private boolean served;

  ClientCalls(ClientConnection connection, ClientEstablished established) {
    this.connection = connection;
    this.engine = connection.engine;
    this.established = established;
  }

  boolean isEmpty() {
    return attempts.isEmpty();
  }

  int size() {
    return attempts.size();
  }

  boolean hasServed() {
    return served;
  }

  /** Starts or refuses a call. Returns false if it has to wait for room. */
  boolean take(ClientCall call) {
    int length = call.request.body().length;
    int limit = established.session().agreement().terms().maxBody();
    if (length > limit) {
      engine.ledger.fail(
          call, connection.located(Limits.tooLarge("request", length, limit).toException(false)));
      return true;
    }
    if (attempts.size() >= Limits.CALLS_IN_FLIGHT
        || (bytesInFlight > 0 && length > 0 && bytesInFlight + length > Outbox.WINDOW)) {
      return false;
    }
    if (call.stream != null && !engine.budget.hasRoom(MuxStream.FIRST_WINDOW)) {
      engine.ledger.fail(call, engine.budget.exhausted().toException(false));
      return true;
    }
    Attempt attempt = new Attempt(call);
    call.withdraw = attempt::withdraw;
    attempts.add(attempt);
    bytesInFlight += length;
    established.outbox.addMessage(attempt);
    return true;
  }

  /** Gives up the calls that have had no answer, in the order that they were made. */
  List<ClientCall> unanswered() {
    List<ClientCall> calls = new ArrayList<>();
    for (Attempt attempt : attempts) {
      attempt.call.withdraw = null;
      if (!attempt.call.settled) {
        calls.add(attempt.call);
      }
    }
    return calls;
  }

  void receive(Frame.Reply head) {
    Attempt attempt = sent.get(head.number());
    if (attempt == null || !attempt.awaitsReply) {
      throw Established.unexpected(head);
    }
    attempt.awaitsReply = false;
    noteAnswer();
    established.answeringSession().extendLease(attempt.sentAt, head.lease());
    ClientCall call = attempt.call;
    Answer answer = new Answer(attempt, head.status(), head.headers());
    if (call.stream != null) {
      answer.openStream(call.stream);
      return;
    }
    int limit = engine.settings.maxBody();
    if (head.body().length() > limit && !call.settled) {
      Refusal why = Limits.tooLarge("response", head.body().length(), limit);
      established.outbox.send(new Frame.Reset(head.number(), true, why));
      engine.ledger.fail(call, why.toException(true));
    }
    if (head.body().whole() || !call.settled) {
      attempt.receiving = true;
      established.inbox.begin(head.number(), head.body(), answer);
    } else {
      attempt.forget();
    }
  }

  void receive(Frame.Reset reset) {
    Attempt attempt = sent.get(reset.number());
    if (attempt == null) {
      return;
    }
    ClientCall call = attempt.call;
    noteAnswer();
    established.outbox.drop(attempt);
    attempt.forget();
    if (!reset.mayHaveRun()) {
      call.number = 0;
    }
    if (reset.why().reason() == Reason.UNREACHABLE) {
      engine.deadEnd(connection);
    }
    // The PONG before this has corrected the session's age, so the next attempt is in time.
    boolean misjudged =
        reset.why().equals(InstanceCall.TOO_LATE) && call.deadline - connection.driver.now() > 0;
    if (misjudged && !reset.mayHaveRun() && !call.corrected) {
      call.corrected = true;
      engine.resend(call);
    } else {
      engine.ledger.fail(call, connection.located(reset.why().toException(reset.mayHaveRun())));
    }
  }

  private void noteAnswer() {
    if (!served) {
      served = true;
      engine.served();
    }
  }

  /** One sending of a call. */
  private final class Attempt extends OutgoingMessage {
    final ClientCall call;
    @Nullable SignedReceipt receipt;
    long sentAt;
    boolean awaitsReply;
    boolean receiving;

    Attempt(ClientCall call) {
      super(call.request.body(), call.request.headers());
      this.call = call;
    }

    @Override
    public int hashCode() {
      return call.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    @Override
    protected long writeHead(Writer record, Frame.Body first) {
      ClientSession session = established.session();
      OutgoingRequest request = call.request;
      sentAt = established.outbox.flushedAt();
      call.number = session.nextCall();
      sent.put(call.number, this);
      new Frame.Call(
              call.number,
              call.stream != null,
              session.ageAt(call.deadline),
              request.method(),
              request.headers(),
              first)
          .write(record);
      return call.number;
    }

    @Override
    protected @Nullable Content content(BodyDigest digest) {
      return call.stream != null
          ? null
          : new Content(number(), call.request.method(), call.request.headers(), 0, digest, null);
    }

    @Override
    protected void written() {
      // A signed call has not left until it has its receipt.
      awaitsReply |= call.stream != null || established.session().notary() == null;
    }

    @Override
    protected void signed(SignedReceipt own) {
      receipt = own;
      awaitsReply = true;
    }

    void withdraw(Refusal why) {
      established.outbox.drop(this);
      if (number() != 0) {
        established.outbox.send(new Frame.Reset(number(), true, new Refusal(why.reason(), "")));
      }
      if (number() == 0 || receiving) {
        forget();
      }
    }

    void forget() {
      if (attempts.remove(this)) {
        sent.remove(number());
        established.inbox.drop(number());
        bytesInFlight -= length();
        call.withdraw = null;
      }
    }
  }

  private final class Answer implements IncomingMessage {
    private final Attempt attempt;
    private final int status;
    private final Map<String, String> headers;

    Answer(Attempt attempt, int status, Map<String, String> headers) {
      this.attempt = attempt;
      this.status = status;
      this.headers = headers;
    }

    @Override
    public Content content(BodyDigest digest) {
      return new Content(
          attempt.number(),
          attempt.call.request.method(),
          headers,
          status,
          digest,
          attempt.receipt);
    }

    @Override
    public void deliver(byte[] body, @Nullable SignedReceipt receipt) {
      attempt.forget();
      Peer instance = established.answeringSession().peer().peer();
      engine.ledger.complete(
          attempt.call, new ResponseValue(status, headers, body, instance, receipt));
    }

    void openStream(StreamEnd owner) {
      // If the call was withdrawn, its RESET is on the way and ends the stream at the instance.
      if (!attempt.call.settled) {
        established.streams.open(attempt.number(), owner);
      }
      deliver(new byte[0], null);
    }
  }
}
