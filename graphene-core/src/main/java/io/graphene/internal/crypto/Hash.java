package io.graphene.internal.crypto;

import io.graphene.internal.call.Workers;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Function;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.digests.Blake2bDigest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA3Digest;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.crypto.digests.SkeinDigest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;

/** A hash function, and the key derivations built on it. Their order gives their wire codes. */
public enum Hash {
  BLAKE2B,
  SHA_256,
  SHA_512,
  SHA3_512,
  SHA3_256,
  SKEIN_512;

  /** The size of a short digest. */
  public static final int SHORT = 32;

  private static final int BLOCK = 128;
  private static final byte[] NO_KEY = {};

  // libsodium's Blake2b is three times as fast as Bouncy Castle's. The work is counted in blocks.
  private static final Changeover SODIUM =
      new Changeover(
          10_000,
          task -> Workers.daemons("graphene-load").newThread(task).start(),
          Sodium::isLoaded);

  // Making a digest costs a good part of hashing a short input, so each thread keeps its own.
  @SuppressWarnings("ImmutableEnumChecker")
  private final ThreadLocal<Function<Slice, byte[]>> digests =
      ThreadLocal.withInitial(this::newDigest);

  /** Returns the full digest. */
  public byte[] digest(Slice input) {
    return usesSodium(input) ? Sodium.blake2b(NO_KEY, input) : digests.get().apply(input);
  }

  /** Returns the first 32 bytes of the digest. */
  public byte[] shortDigest(Slice input) {
    return Arrays.copyOf(digest(input), SHORT);
  }

  /** Returns a digest's worth of secret from a uniform key: keyed Blake2b, or else HMAC. */
  public Secret prf(Secret key, Writer input) {
    Slice bytes = input.view();
    if (usesSodium(bytes)) {
      return new Secret(Sodium.blake2b(key.expose(), bytes));
    }
    if (this == BLAKE2B) {
      Blake2bDigest keyed = new Blake2bDigest(key.expose());
      Secret output = new Secret(finish(keyed, bytes));
      keyed.clearKey();
      return output;
    }
    HMac mac = new HMac(lightweight());
    mac.init(new KeyParameter(key.expose()));
    mac.update(bytes.array(), bytes.offset(), bytes.length());
    byte[] output = new byte[mac.getMacSize()];
    mac.doFinal(output, 0);
    return new Secret(output);
  }

  /**
   * Returns {@link #prf} for inputs that follow one prefix. Bouncy Castle's Blake2b then hashes the
   * key's block only once, which halves its work. The function is as secret as the key, and safe
   * for many threads.
   */
  public Function<Writer, Secret> prfAfter(Secret key, byte[] prefix) {
    Function<Writer, Secret> whole =
        rest -> prf(key, new Writer(prefix.length + rest.size()).raw(prefix).raw(rest.view()));
    if (this != BLAKE2B || usesSodium(Slice.of(prefix))) {
      return whole;
    }
    Blake2bDigest begun = new Blake2bDigest(key.expose());
    begun.update(prefix, 0, prefix.length);
    return rest ->
        usesSodium(rest.view())
            ? whole.apply(rest)
            : new Secret(finish(new Blake2bDigest(begun), rest.view()));
  }

  /** Returns {@code length} bytes of RFC 5869 HKDF. */
  public Secret hkdf(byte[] salt, Secret input, byte[] info, int length) {
    HKDFBytesGenerator generator = new HKDFBytesGenerator(lightweight());
    generator.init(new HKDFParameters(input.expose(), salt, info));
    byte[] output = new byte[length];
    generator.generateBytes(output, 0, length);
    return new Secret(output);
  }

  /** Counts an input towards the changeover, and returns whether libsodium is to hash it. */
  boolean usesSodium(Slice input) {
    return this == BLAKE2B && SODIUM.isReadyFor(1 + input.length() / BLOCK);
  }

  private Function<Slice, byte[]> newDigest() {
    return switch (this) {
      case BLAKE2B, SHA3_512, SHA3_256, SKEIN_512 -> {
        Digest digest = lightweight();
        yield input -> finish(digest, input);
      }
      // The JDK's versions use the processor's own instructions.
      case SHA_256 -> jdkDigest("SHA-256");
      case SHA_512 -> jdkDigest("SHA-512");
    };
  }

  private Digest lightweight() {
    return switch (this) {
      case BLAKE2B -> new Blake2bDigest();
      case SHA_256 -> new SHA256Digest();
      case SHA_512 -> new SHA512Digest();
      case SHA3_512 -> new SHA3Digest(512);
      case SHA3_256 -> new SHA3Digest(256);
      case SKEIN_512 -> new SkeinDigest(SkeinDigest.SKEIN_512, 512);
    };
  }

  private static byte[] finish(Digest digest, Slice input) {
    digest.update(input.array(), input.offset(), input.length());
    byte[] output = new byte[digest.getDigestSize()];
    digest.doFinal(output, 0);
    return output;
  }

  private static Function<Slice, byte[]> jdkDigest(String algorithm) {
    try {
      MessageDigest digest = MessageDigest.getInstance(algorithm, Providers.JDK_DIGESTS);
      return input -> {
        digest.update(input.array(), input.offset(), input.length());
        return digest.digest();
      };
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
