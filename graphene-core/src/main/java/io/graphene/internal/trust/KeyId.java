package io.graphene.internal.trust;

import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The first 16 bytes of the Blake2b hash of a member's public root keys. */
public record KeyId(long high, long low) {
  private static final Pattern HEX = Pattern.compile("[0-9a-fA-F]{32}");

  /** Returns the id of these keys. */
  public static KeyId of(List<VerifyingKey> keys) {
    Writer input = Writer.labelled("graphene key id").list(keys, VerifyingKey::write);
    return read(new Reader(Hash.BLAKE2B.digest(input.view())));
  }

  /** Reads an id in hex, if that is what the text is. */
  public static Optional<KeyId> parse(String text) {
    return HEX.matcher(text).matches()
        ? Optional.of(read(new Reader(HexFormat.of().parseHex(text))))
        : Optional.empty();
  }

  /** Reads an id in hex from a file or a message. */
  public static KeyId require(String text) {
    return parse(text).orElseThrow(() -> Reader.malformed("a key id is not valid"));
  }

  /** Reads an id. */
  public static KeyId read(Reader in) {
    return new KeyId(in.u64(), in.u64());
  }

  /** Writes an id. */
  public static void write(Writer out, KeyId id) {
    out.u64(id.high).u64(id.low);
  }

  @Override
  public String toString() {
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }
}
