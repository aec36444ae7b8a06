package io.graphene.internal.crypto;

import static java.util.Objects.requireNonNull;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.Suite.Encryption;
import io.graphene.Suite.KeyExchange;
import io.graphene.Suite.Signing;
import io.graphene.internal.log.Text;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A {@link Suite} as data. Each layer derives its own keys, encrypts the layer inside it, and signs
 * each message by itself. An algorithm's wire code is its place in its enum, counted from 1.
 */
public record SuiteSpec(List<KeyExchange> exchanges, List<Layer> layers) implements Suite {
  /** See {@link Suite#DEFAULT}. */
  public static final SuiteSpec DEFAULT =
      custom(KeyExchange.ML_KEM_768, Signing.ED25519, Encryption.AES_256_GCM);

  /** See {@link Suite#PAPER}. */
  public static final SuiteSpec PAPER =
      new SuiteSpec(
          List.of(KeyExchange.MODP_14),
          List.of(
              new Layer(Hash.BLAKE2B, Signing.ECDSA_P256, Encryption.AES_256_GCM, Hash.BLAKE2B)));

  private static final int MAX_PARTS = 4;

  /**
   * One family of algorithms.
   *
   * @param hash derives keys and hashes statements
   * @param chunkHash hashes the chunks of bodies
   */
  public record Layer(Hash hash, Signing signing, Encryption encryption, Hash chunkHash) {
    private static Layer read(Reader in) {
      return new Layer(
          in.choice(List.of(Hash.values())),
          in.choice(List.of(Signing.values())),
          in.choice(List.of(Encryption.values())),
          in.choice(List.of(Hash.values())));
    }

    private static void write(Writer out, Layer layer) {
      out.choice(List.of(Hash.values()), layer.hash)
          .choice(List.of(Signing.values()), layer.signing)
          .choice(List.of(Encryption.values()), layer.encryption)
          .choice(List.of(Hash.values()), layer.chunkHash);
    }
  }

  /** Returns a suite of one layer. */
  public static SuiteSpec custom(KeyExchange exchange, Signing signing, Encryption encryption) {
    return new SuiteSpec(
        List.of(exchange),
        List.of(
            new Layer(
                Hash.BLAKE2B, requireNonNull(signing), requireNonNull(encryption), Hash.SHA_256)));
  }

  /** See {@link Suite#parse}. */
  public static SuiteSpec parse(String name) {
    String text = name.strip().toLowerCase(Locale.ROOT);
    String[] parts = text.split("\\+", -1);
    if (parts.length == 3) {
      return custom(
          named(KeyExchange.values(), parts[0]),
          named(Signing.values(), parts[1]),
          named(Encryption.values(), parts[2]));
    }
    return switch (text) {
      case "default" -> DEFAULT;
      case "paper" -> PAPER;
      default ->
          throw new IllegalArgumentException(
              "no suite is called "
                  + Text.quoted(name)
                  + "; use default, paper, or three algorithms such as"
                  + " modp-15+rsa-3072+aes-128-gcm");
    };
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws GrapheneException with {@link Reason#UNSUPPORTED_SUITE} if it is not understood
   */
  public static SuiteSpec decode(byte[] encoded) {
    try {
      SuiteSpec suite = new Reader(encoded).whole(SuiteSpec::read);
      // One copy of the usual suite serves every session.
      return suite.equals(DEFAULT) ? DEFAULT : suite;
    } catch (GrapheneException e) {
      throw new GrapheneException(
          Reason.UNSUPPORTED_SUITE, "the suite has an algorithm that this version lacks", e);
    }
  }

  /** Returns the root keys to make for a new identity that will use this suite. */
  public List<Signing> rootKeys() {
    return layers.stream().map(Layer::signing).toList();
  }

  /** Returns the codes of the algorithms. */
  public byte[] encode() {
    return new Writer()
        .list(exchanges, (out, exchange) -> out.choice(List.of(KeyExchange.values()), exchange))
        .list(layers, Layer::write)
        .toArray();
  }

  @Override
  public String name() {
    if (equals(DEFAULT)) {
      return "default";
    }
    if (equals(PAPER)) {
      return "paper";
    }
    return Stream.<Enum<?>>concat(
            exchanges.stream(),
            layers.stream().flatMap(layer -> Stream.of(layer.signing, layer.encryption)))
        .map(SuiteSpec::nameOf)
        .collect(Collectors.joining("+"));
  }

  @Override
  public String toString() {
    return name();
  }

  private static SuiteSpec read(Reader in) {
    List<KeyExchange> exchanges =
        in.list(MAX_PARTS, each -> each.choice(List.of(KeyExchange.values())));
    List<Layer> layers = in.list(MAX_PARTS, Layer::read);
    if (layers.isEmpty()) {
      throw Reader.malformed("a suite has no layer");
    }
    return new SuiteSpec(exchanges, layers);
  }

  private static <E extends Enum<E>> E named(E[] choices, String name) {
    for (E choice : choices) {
      if (nameOf(choice).equals(name.strip())) {
        return choice;
      }
    }
    throw new IllegalArgumentException(
        "a suite cannot use "
            + Text.quoted(name)
            + " there; choose from "
            + Arrays.stream(choices).map(SuiteSpec::nameOf).collect(Collectors.joining(", ")));
  }

  private static String nameOf(Enum<?> algorithm) {
    return algorithm.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
