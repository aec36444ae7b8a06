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
import io.graphene.internal.wire.Slice;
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

  /** See {@link Suite#DIVERSE_2}. */
  public static final SuiteSpec DIVERSE_2 = Families.first(2);

  /** See {@link Suite#DIVERSE_3}. */
  public static final SuiteSpec DIVERSE_3 = Families.first(3);

  /** See {@link Suite#DIVERSE_4}. */
  public static final SuiteSpec DIVERSE_4 = Families.first(4);

  private static final List<SuiteSpec> NAMED =
      List.of(DEFAULT, PAPER, DIVERSE_2, DIVERSE_3, DIVERSE_4);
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
    for (SuiteSpec suite : NAMED) {
      if (suite.name().equals(text)) {
        return suite;
      }
    }
    throw new IllegalArgumentException(
        "no suite is called %s; use %s, or three algorithms such as modp-15+rsa-3072+aes-128-gcm"
            .formatted(
                Text.quoted(name),
                NAMED.stream().map(SuiteSpec::name).collect(Collectors.joining(", "))));
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws GrapheneException with {@link Reason#UNSUPPORTED_SUITE} if it is not understood
   */
  public static SuiteSpec decode(byte[] encoded) {
    try {
      return new Reader(encoded).whole(SuiteSpec::read);
    } catch (GrapheneException e) {
      throw new GrapheneException(
          Reason.UNSUPPORTED_SUITE, "the suite has an algorithm that this version lacks", e);
    }
  }

  /** Returns the root keys to make for a new identity that will use this suite. */
  public List<Signing> rootKeys() {
    return layers.stream().map(Layer::signing).toList();
  }

  /** Returns whether no PUB for this suite takes more than about a millisecond to answer. */
  public boolean shakesHandsQuickly() {
    return equals(DEFAULT) || equals(PAPER);
  }

  /** Returns whether there is more than one family of algorithms. */
  public boolean isDiverse() {
    return layers.size() > 1;
  }

  /**
   * Checks that someone has a root key in each of a diverse suite's families. Any root keys serve a
   * suite of one layer.
   *
   * @throws GrapheneException with {@link Reason#UNSUPPORTED_SUITE} if one is missing
   */
  public void checkRootKeys(String holder, List<VerifyingKey> keys) {
    if (Families.count(keys) >= layers.size()) {
      return;
    }
    String missing =
        layers.stream()
            .filter(layer -> !Families.hasKeyFor(layer, keys))
            .map(layer -> nameOf(layer.signing))
            .collect(Collectors.joining(" or "));
    throw new GrapheneException(
        Reason.UNSUPPORTED_SUITE,
        ("%1$s has no %2$s root key, which %3$s needs; give it an identity made with `--suite %3$s`"
                + " (Identity.generate(name, suite) in Java)")
            .formatted(holder, missing, this));
  }

  /** Returns each layer's short digest, side by side. Inputs collide only if they do under all. */
  public byte[] digest(Slice input) {
    Writer out = new Writer();
    layers.forEach(layer -> out.raw(layer.hash.shortDigest(input)));
    return out.toArray();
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
    if (isDiverse()) {
      return "diverse-" + layers.size();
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
    SuiteSpec suite = new SuiteSpec(exchanges, layers);
    if (NAMED.contains(suite)) {
      // One copy serves every session.
      return NAMED.get(NAMED.indexOf(suite));
    }
    // Were any mixture allowed, a forged receipt could give every layer the same broken hash.
    if (exchanges.isEmpty()
        || layers.isEmpty()
        || !suite.equals(
            custom(exchanges.get(0), layers.get(0).signing, layers.get(0).encryption))) {
      throw Reader.malformed("no suite has these algorithms");
    }
    return suite;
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
