package io.graphene.internal.receipt;

import io.graphene.Peer;
import io.graphene.Receipt;
import io.graphene.Suite;
import io.graphene.TrustAnchor;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.trust.Anchor;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Receipt}: a message's place in a signed batch, with one proof for each layer. */
public final class SignedReceipt implements Receipt {
  private final Origin origin;
  private final int index;
  private final int batchSize;
  private final List<Proof> proofs;

  /**
   * One layer's evidence.
   *
   * @param hash the statement's hash
   * @param request for a response, its request's statement
   */
  record Proof(
      Statement statement,
      byte[] hash,
      @Nullable Statement request,
      List<byte[]> path,
      byte[] signature) {}

  SignedReceipt(Origin origin, int index, int batchSize, List<Proof> proofs) {
    this.origin = origin;
    this.index = index;
    this.batchSize = batchSize;
    this.proofs = proofs;
  }

  @Override
  public Revocation verify(TrustAnchor trusted) {
    Anchor anchor = (Anchor) trusted;
    anchor.check(origin.signer().record());
    origin.signer().verify(origin.suite(), true);
    for (int layer = 0; layer < proofs.size(); layer++) {
      verifyLayer(layer);
    }
    return anchor.revocationOf(origin.signer().record().id());
  }

  @Override
  public boolean matchesRequest(byte[] body) {
    return matches(body, isResponse() ? Proof::request : Proof::statement);
  }

  @Override
  public boolean matchesResponse(byte[] body) {
    return isResponse() && matches(body, Proof::statement);
  }

  @Override
  public byte[] toJson() {
    return ReceiptFile.write(this);
  }

  @Override
  public String id() {
    return HexFormat.of().formatHex(proofs.get(0).hash());
  }

  @Override
  public Suite suite() {
    return origin.suite();
  }

  @Override
  public Peer signer() {
    return origin.signer().record().peer();
  }

  @Override
  public Peer recipient() {
    return new Peer(origin.signer().delegation().peerName(), origin.recipient().toString());
  }

  @Override
  public boolean isResponse() {
    return origin.isResponse();
  }

  @Override
  public String method() {
    return statement().method();
  }

  @Override
  public Map<String, String> headers() {
    return statement().headers();
  }

  @Override
  public int status() {
    return statement().status();
  }

  @Override
  public Instant time() {
    return Instant.ofEpochMilli(statement().time());
  }

  @Override
  public String toString() {
    return "Receipt[" + id() + "]";
  }

  Origin origin() {
    return origin;
  }

  int index() {
    return index;
  }

  int batchSize() {
    return batchSize;
  }

  List<Proof> proofs() {
    return proofs;
  }

  private Statement statement() {
    return proofs.get(0).statement();
  }

  private void verifyLayer(int layer) {
    Hash hash = origin.suite().layers().get(layer).hash();
    Proof proof = proofs.get(layer);
    Statement statement = proof.statement();
    Statement request = proof.request();
    if (!Arrays.equals(statement.context(), origin.context(layer))) {
      throw Origin.untrue("belongs to another session");
    }
    if ((request != null) != isResponse()
        || !Arrays.equals(
            statement.request(), request == null ? new byte[0] : request.hash(hash))) {
      throw Origin.untrue("answers another request");
    }
    if (!statement.claims().equals(statement().claims())) {
      throw Origin.untrue("differs from layer to layer");
    }
    byte[] root = MerkleTree.climb(hash, proof.hash(), index, batchSize, proof.path());
    origin.checkBatch(layer, statement.time(), batchSize, root, proof.signature());
  }

  private boolean matches(byte[] body, Function<Proof, @Nullable Statement> which) {
    BodyDigest digest = BodyDigest.ofWhole(origin.suite(), body, /* peerIsLocal= */ false);
    for (int layer = 0; layer < proofs.size(); layer++) {
      Statement statement = which.apply(proofs.get(layer));
      if (statement == null || !Arrays.equals(statement.bodyDigest(), digest.finish(layer))) {
        return false;
      }
    }
    return true;
  }
}
