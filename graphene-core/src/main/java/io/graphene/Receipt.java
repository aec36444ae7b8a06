package io.graphene;

import io.graphene.internal.receipt.ReceiptFile;
import java.time.Instant;
import java.util.Map;

/**
 * Proof that one party signed one message. Anyone who holds the trust anchor can verify it offline.
 * It holds a digest of the body, not the body, and shows nothing of other messages. What its
 * accessors return are only claims until {@link #verify} has passed.
 */
public interface Receipt {
  /**
   * Reads a receipt that {@link #toJson} wrote. This does not verify it.
   *
   * @throws GrapheneException with {@link Reason#MALFORMED} if it is not a receipt
   */
  static Receipt parse(byte[] json) {
    return ReceiptFile.parse(json);
  }

  /** Returns the receipt as JSON in UTF-8, to store or pass on. */
  byte[] toJson();

  /**
   * Checks the signer's key record, its delegation and the message's signature.
   *
   * @return what the anchor knows of the signer's revocation
   * @throws GrapheneException if any check fails
   */
  Revocation verify(TrustAnchor anchor);

  /** Returns whether this is the request's body. A response's receipt covers its request too. */
  boolean matchesRequest(byte[] body);

  /** Returns whether this is a response's receipt, and this is that response's body. */
  boolean matchesResponse(byte[] body);

  /** Returns the hash of the signed statement in hex, which identifies the receipt. */
  String id();

  /** Returns the suite that it was signed in, which says how many families vouch for it. */
  Suite suite();

  /** Returns who signed the message. */
  Peer signer();

  /** Returns whom the message was for. */
  Peer recipient();

  /** Returns whether the message is a response, not a request. */
  boolean isResponse();

  /** Returns the call's method. */
  String method();

  /** Returns the message's headers. */
  Map<String, String> headers();

  /** Returns a response's status, or 0 for a request. */
  int status();

  /** Returns when the signer says that it signed. Nobody else vouches for this time. */
  Instant time();

  /** What a verifier knows of a signer's key. */
  enum Revocation {
    /** The key has been revoked. Its holder can claim any time, so the time proves nothing. */
    REVOKED,
    /** The key is not on the anchor's list of revocations. */
    NOT_REVOKED,
    /** The anchor has no list of revocations. */
    NOT_CHECKED
  }
}
