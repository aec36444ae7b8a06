package io.graphene.internal.mux;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.log.Text;
import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.Notary;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.session.Session;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts messages together, and holds each one back until its signature has verified. */
public final class Inbox {
  /** A body gets all of its memory once one part in this many has arrived. */
  private static final int MAX_ADVANCE = 32;

  private final Map<Long, Assembly> unfinished = new HashMap<>();
  private final List<Assembly> batch = new ArrayList<>();
  private final Link link;
  private Session session;
  private long windowUsed;

  /** Creates the inbox of a connection. */
  public Inbox(Link link, Session session) {
    this.link = link;
    this.session = session;
  }

  /** Returns the session under which the peer now sends. */
  public Session session() {
    return session;
  }

  /** Goes over to a renewed session. */
  public void rekey(Session renewed) {
    session = renewed;
  }

  /**
   * Starts a message. A whole one must come here even if it is unwanted, since its batch cannot be
   * verified without it. For any other, the caller has checked the length against its limit.
   */
  public void begin(long number, Frame.Body body, IncomingMessage message) {
    if (!body.whole() && windowUsed > 0 && windowUsed + body.length() > Outbox.WINDOW) {
      throw Reader.malformed("unfinished bodies are past " + Text.size(Outbox.WINDOW));
    }
    Assembly assembly = new Assembly(message, Math.toIntExact(body.length()));
    assembly.append(body.first());
    if (!body.whole()) {
      unfinished.put(number, assembly);
      windowUsed += body.length();
    } else if (!assembly.signed) {
      message.deliver(assembly.body, null);
    } else if (batch.size() < Frame.Sign.MAX_BATCH) {
      batch.add(assembly);
    } else {
      throw Reader.malformed("a batch is past " + Frame.Sign.MAX_BATCH + " messages");
    }
  }

  /** Adds to a body. Returns false if no message is waiting for these bytes. */
  public boolean data(Frame.Data data) {
    Assembly assembly = unfinished.get(data.number());
    if (assembly == null) {
      return false;
    }
    assembly.append(data.bytes());
    if (assembly.isWhole() && !assembly.signed) {
      drop(data.number());
      assembly.message.deliver(assembly.body, null);
    }
    return true;
  }

  /** Verifies a signature, and delivers what it covers. */
  public void sign(Frame.Sign frame) {
    Notary notary = session.notary();
    if (notary == null) {
      throw Reader.malformed("an unsigned session has a signature");
    }
    List<Assembly> covered;
    if (frame.number() == Frame.Sign.BATCH) {
      covered = List.copyOf(batch);
      batch.clear();
    } else if (unfinished.containsKey(frame.number())) {
      covered = List.of(unfinished.get(frame.number()));
      drop(frame.number());
    } else {
      // The message was refused or cancelled while it travelled.
      return;
    }
    List<Content> contents = new ArrayList<>(covered.size());
    covered.forEach(assembly -> contents.add(assembly.content()));
    List<SignedReceipt> receipts = notary.verify(frame, contents);
    for (int i = 0; i < covered.size(); i++) {
      covered.get(i).message.deliver(covered.get(i).body, receipts.get(i));
    }
  }

  /** Checks that a record has left no whole message unsigned. */
  public void endRecord() {
    if (!batch.isEmpty()) {
      throw new GrapheneException(Reason.BAD_SIGNATURE, "a message was not signed");
    }
  }

  /** Forgets an unfinished message, if there is one. */
  public void drop(long number) {
    Assembly assembly = unfinished.isEmpty() ? null : unfinished.remove(number);
    if (assembly != null) {
      windowUsed -= assembly.length;
    }
  }

  /** Returns the calls whose bodies have not grown since the last time that this was asked. */
  public List<Long> stalled() {
    List<Long> numbers = new ArrayList<>();
    unfinished.forEach((number, assembly) -> {
      if (assembly.filled == assembly.filledWhenAsked) {
        numbers.add(number);
      }
      assembly.filledWhenAsked = assembly.filled;
    });
    return numbers;
  }

  private final class Assembly {
    final IncomingMessage message;
    final int length;
    final boolean signed = session.notary() != null;
    byte[] body = Slice.EMPTY.array();
    @Nullable BodyDigest digest;
    int filled;
    int filledWhenAsked = -1;

    Assembly(IncomingMessage message, int length) {
      this.message = message;
      this.length = length;
    }

    boolean isWhole() {
      return filled == length;
    }

    void append(Slice bytes) {
      if (bytes.length() > length - filled) {
        throw Reader.malformed("a body is longer than it says");
      }
      int needed = filled + bytes.length();
      if (needed > body.length) {
        // Or a record of heads and RESETs would have this thread clear gigabytes.
        body = Arrays.copyOf(body, needed < length / MAX_ADVANCE ? 2 * needed : length);
      }
      bytes.copyTo(body, filled);
      filled = needed;
      if (signed && body.length == length) {
        digest = digest == null ? new BodyDigest(session.suite(), body, link.isLocal()) : digest;
        digest.advance(filled);
      }
    }

    Content content() {
      if (!isWhole()) {
        throw Reader.malformed("a signature comes before the end of its body");
      }
      return message.content(requireNonNull(digest));
    }
  }
}
