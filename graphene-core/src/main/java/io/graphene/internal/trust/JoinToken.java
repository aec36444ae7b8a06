package io.graphene.internal.trust;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.netty.Address;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a newcomer needs to find the key server, to know that it is the right one, and to be let in.
 * It pins the root by its hash, so it is as short for large keys as for small.
 */
public record JoinToken(List<Address> keyServers, Greeter greeter, byte[] rootHash, Secret secret) {
  /** The most addresses that a token lists. */
  public static final int MAX_ADDRESSES = 16;

  /** How every token begins. */
  public static final String PREFIX = "graphene1_";

  private static final Pattern ANY_VERSION = Pattern.compile("graphene[0-9]+_");
  private static final int SECRET_SIZE = 32;
  private static final int CHECKSUM_SIZE = 4;

  /** Makes a token with a new secret. It works once the key server has been told its hash. */
  public static JoinToken generate(List<Address> keyServers, Root root) {
    if (keyServers.size() > MAX_ADDRESSES) {
      throw new IllegalArgumentException("a token lists at most " + MAX_ADDRESSES + " addresses");
    }
    return new JoinToken(
        keyServers, root.greeter(), root.hash(), new Secret(Secret.randomBytes(SECRET_SIZE)));
  }

  /**
   * Reads what {@link #encode} wrote, whatever white space it has picked up.
   *
   * @throws GrapheneException with {@link Reason#BAD_TOKEN}, quoting none of it
   */
  public static JoinToken parse(String typed) {
    String text = typed.replaceAll("[\\s\\h\\uFEFF]", "");
    if (!text.startsWith(PREFIX) && ANY_VERSION.matcher(text).lookingAt()) {
      throw new GrapheneException(
          Reason.BAD_TOKEN, "the join token needs a newer version of Graphene");
    }
    if (!text.startsWith(PREFIX)) {
      throw new GrapheneException(
          Reason.BAD_TOKEN,
          "that is not a join token; give the line from `graphene token`, which starts with "
              + PREFIX
              + ", as UTF-8 text");
    }
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(text.substring(PREFIX.length()));
      JoinToken token = read(new Reader(bytes));
      if (MessageDigest.isEqual(bytes, token.toBytes()) && !token.keyServers.isEmpty()) {
        return token;
      }
    } catch (GrapheneException | IllegalArgumentException e) {
      throw damaged();
    }
    throw damaged();
  }

  /** Returns the hash under which the key server keeps a token's secret. */
  public static String hashOf(byte[] secret) {
    return HexFormat.of()
        .formatHex(
            Hash.BLAKE2B.shortDigest(Writer.labelled("graphene token").bytes(secret).view()));
  }

  /** Returns the hash of this token's secret. */
  public String hash() {
    return hashOf(secret.expose());
  }

  /** Returns the token as one word of text. It is a secret. */
  public String encode() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(toBytes());
  }

  private static JoinToken read(Reader in) {
    return new JoinToken(
        in.list(MAX_ADDRESSES, each -> Address.parse(each.text())),
        Greeter.read(in),
        in.bytes(),
        new Secret(in.raw(SECRET_SIZE)));
  }

  private byte[] toBytes() {
    Writer out = new Writer().list(keyServers, (each, address) -> each.text(address.toString()));
    greeter.write(out).bytes(rootHash).raw(secret.expose());
    return out.raw(Arrays.copyOf(Hash.BLAKE2B.digest(out.view()), CHECKSUM_SIZE)).toArray();
  }

  private static GrapheneException damaged() {
    return new GrapheneException(
        Reason.BAD_TOKEN, "the join token is damaged or cut short; copy all of it, and only it");
  }
}
