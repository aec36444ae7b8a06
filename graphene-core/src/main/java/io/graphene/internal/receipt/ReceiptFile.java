package io.graphene.internal.receipt;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Receipt;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.handshake.Delegation;
import io.graphene.internal.handshake.SignedDelegation;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.Text;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A receipt as JSON. The binary fields are encoded exactly as they were hashed and signed. */
public record ReceiptFile(
    int format,
    byte[] keyRecord,
    byte[] delegation,
    byte[] binding,
    List<byte[]> rootSignatures,
    String recipientKey,
    byte[] suite,
    byte[] handshakeHash,
    int index,
    int batchSize,
    List<Layer> layers) {
  /** The largest receipt that is read, in bytes. */
  public static final int MAX_SIZE = 1 << 20;

  private static final int FORMAT = 1;

  /** One layer's evidence. */
  public record Layer(
      byte[] statement,
      @JsonSetter(nulls = Nulls.SET) byte @Nullable [] request,
      List<byte[]> path,
      byte[] signature) {}

  /** See {@link Receipt#parse}. */
  public static SignedReceipt parse(byte[] json) {
    if (json.length > MAX_SIZE) {
      throw new GrapheneException(
          Reason.MALFORMED, "a receipt is at most " + Text.size(MAX_SIZE) + "; this is not one");
    }
    return Json.readStored(json, ReceiptFile.class, "the receipt").toReceipt();
  }

  static byte[] write(SignedReceipt receipt) {
    Origin origin = receipt.origin();
    SignedDelegation signer = origin.signer();
    return Json.pretty(
        new ReceiptFile(
            FORMAT,
            signer.record().encode(),
            signer.delegation().write(new Writer()).toArray(),
            signer.binding(),
            signer.signatures(),
            origin.recipient().toString(),
            origin.suite().encode(),
            origin.handshakeHash(),
            receipt.index(),
            receipt.batchSize(),
            receipt.proofs().stream().map(ReceiptFile::toLayer).toList()));
  }

  private static Layer toLayer(SignedReceipt.Proof proof) {
    Statement request = proof.request();
    return new Layer(
        proof.statement().encode(),
        request == null ? null : request.encode(),
        proof.path(),
        proof.signature());
  }

  private SignedReceipt toReceipt() {
    SuiteSpec spec = SuiteSpec.decode(suite);
    if (layers.size() != spec.layers().size()) {
      throw Reader.malformed("the receipt's layers do not match its suite");
    }
    SignedDelegation signer =
        new SignedDelegation(
            KeyRecord.decode(keyRecord),
            new Reader(delegation).whole(Delegation::read),
            binding,
            rootSignatures);
    KeyId recipient =
        KeyId.parse(recipientKey).orElseThrow(() -> Reader.malformed("a key id is not valid"));
    return new SignedReceipt(
        new Origin(signer, recipient, spec, handshakeHash),
        index,
        batchSize,
        IntStream.range(0, layers.size())
            .mapToObj(i -> toProof(layers.get(i), spec.layers().get(i).hash()))
            .toList());
  }

  private static SignedReceipt.Proof toProof(Layer layer, Hash hash) {
    Statement statement = Statement.decode(layer.statement());
    byte[] request = layer.request();
    return new SignedReceipt.Proof(
        statement,
        statement.hash(hash),
        request == null ? null : Statement.decode(request),
        layer.path(),
        layer.signature());
  }
}
