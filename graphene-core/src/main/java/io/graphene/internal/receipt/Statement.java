package io.graphene.internal.receipt;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.wire.Headers;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.List;
import java.util.Map;

/**
 * What a signature says about one message, under one layer.
 *
 * @param context the hash of the signer's {@link Origin}
 * @param time in milliseconds since 1970
 * @param request the hash of the request's statement in a response, and otherwise no bytes
 */
record Statement(
    byte[] context,
    long number,
    long time,
    String method,
    Map<String, String> headers,
    int status,
    byte[] bodyDigest,
    byte[] salt,
    byte[] request) {
  static final int SALT = 16;

  static Statement decode(byte[] encoded) {
    return new Reader(encoded)
        .whole(in ->
            new Statement(
                in.raw(Hash.SHORT),
                in.number(),
                in.number(),
                Headers.readToken(in),
                Headers.read(in),
                in.number(Integer.MAX_VALUE),
                in.raw(Hash.SHORT),
                in.raw(SALT),
                in.bytes()));
  }

  byte[] encode() {
    return write(new Writer()).toArray();
  }

  /** Returns the statement's hash, which is its leaf in the Merkle tree. */
  byte[] hash(Hash hash) {
    return hash.shortDigest(write(MerkleTree.leaf().text("graphene call")).view());
  }

  /** Returns the fields on which every layer must agree. */
  List<Object> claims() {
    return List.of(number, time, method, headers, status);
  }

  private Writer write(Writer out) {
    Headers.write(out.raw(context).number(number).number(time).text(method), headers);
    return out.number(status).raw(bodyDigest).raw(salt).bytes(request);
  }
}
