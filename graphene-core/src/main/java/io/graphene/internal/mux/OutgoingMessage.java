package io.graphene.internal.mux;

import io.graphene.internal.receipt.BodyDigest;
import io.graphene.internal.receipt.Content;
import io.graphene.internal.receipt.SignedReceipt;
import io.graphene.internal.wire.Frame;
import io.graphene.internal.wire.Headers;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request or response on its way into records. Its body is hashed as it goes. */
public abstract class OutgoingMessage implements Source {
  private static final int HEAD_ROOM = 320;
  private static final int USUAL_HEAD = 32;

  private final byte[] body;
  private final int headRoom;
  private final Map<String, String> headers;
  private @Nullable BodyDigest digest;
  private long number;
  private int written;

  /** Creates a message with this body, and room for these headers. */
  protected OutgoingMessage(byte[] body, Map<String, String> headers) {
    this.body = body;
    this.headers = headers;
    this.headRoom = HEAD_ROOM + (headers.isEmpty() ? 0 : Headers.MAX_BYTES + 4 * headers.size());
  }

  /** Writes the CALL or REPLY frame, and returns the call's number. */
  protected abstract long writeHead(Writer record, Frame.Body first);

  /** Returns what to sign, or null if this message is never signed. */
  protected abstract @Nullable Content content(BodyDigest digest);

  /** Says that all of the body is in a record. */
  protected abstract void written();

  /** Gives the message's own receipt, before its record leaves. */
  protected void signed(SignedReceipt receipt) {}

  /** Returns the size of the body. */
  public final int length() {
    return body.length;
  }

  /** Returns the call's number, or 0 if nothing of the message has been written. */
  public final long number() {
    return number;
  }

  /** Returns about how many bytes the whole message takes. */
  final int roughSize() {
    int size = USUAL_HEAD + body.length;
    for (Map.Entry<String, String> header : headers.entrySet()) {
      size += header.getKey().length() + header.getValue().length() + 2;
    }
    return size;
  }

  /** Returns the room in which the message is sure to be whole, if any record is that large. */
  final int roomForWhole() {
    return headRoom + Math.min(body.length, Message.Sealed.MAX_FRAMES);
  }

  @Override
  public final int roomNeeded() {
    // A message that can be whole waits for the next record, and so can share a signature.
    return number == 0 ? roomForWhole() : 0;
  }

  @Override
  public final boolean fill(Outbox outbox, Writer record) {
    boolean first = number == 0;
    // Bytes are hashed after they have left, while the receiver hashes them too.
    if (digest != null) {
      digest.advance(written);
    }
    int room = outbox.room(record) - (first ? headRoom : Frame.Data.OVERHEAD);
    Slice part = new Slice(body, written, Math.min(room, body.length - written));
    written += part.length();
    if (first) {
      number = writeHead(record, new Frame.Body(body.length, part));
      digest = outbox.digestOf(body);
    } else if (part.length() > 0) {
      new Frame.Data(number, part).write(record);
    }
    if (written < body.length
        || (digest != null && !first && part.length() > 0 && outbox.sendAheadOfSignature())) {
      return true;
    }
    outbox.finished(this, digest == null ? null : content(digest), first, record);
    written();
    return false;
  }
}
