package io.graphene.internal.crypto;

import io.graphene.Suite.Encryption;
import io.graphene.internal.wire.Slice;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.spec.AlgorithmParameterSpec;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.engines.CamelliaEngine;
import org.bouncycastle.crypto.engines.SerpentEngine;
import org.bouncycastle.crypto.modes.AEADCipher;
import org.bouncycastle.crypto.modes.CCMBlockCipher;
import org.bouncycastle.crypto.modes.ChaCha20Poly1305;
import org.bouncycastle.crypto.modes.EAXBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.jspecify.annotations.Nullable;

/**
 * The library behind each cipher. A diverse suite's layers come from the JDK, Conscrypt and Bouncy
 * Castle in turn, so that a fault in one library does not open them all.
 */
final class Ciphers {
  private static final int TAG_BITS = 8 * Aead.TAG;
  private static final Engine JDK_AES = new WarmingEngine(aes(null));

  private static final Engine CAMELLIA =
      new Lightweight(() -> new EAXBlockCipher(new CamelliaEngine()));
  private static final Engine SERPENT =
      new Lightweight(() -> CCMBlockCipher.newInstance(new SerpentEngine()));

  private Ciphers() {}

  /** Seals or opens one text. It is safe for many threads. */
  interface Engine {
    /**
     * Returns the count of bytes written to {@code out} at {@code at}.
     *
     * @throws AEADBadTagException if a text to open is not authentic
     */
    int run(boolean seal, byte[] key, byte[] iv, byte[] associated, Slice in, byte[] out, int at)
        throws GeneralSecurityException;
  }

  /** Returns the fastest engine or, for a layer of a diverse suite, one from a library apart. */
  static Engine engine(Encryption encryption, boolean diverse) {
    return switch (encryption) {
      case AES_128_GCM, AES_192_GCM, AES_256_GCM -> diverse ? JDK_AES : FastestAes.ENGINE;
      case CHACHA20_POLY1305 -> ChaCha.ENGINE;
      case CAMELLIA_256_EAX -> CAMELLIA;
      case SERPENT_256_CCM -> SERPENT;
    };
  }

  private static Engine aes(@Nullable Provider provider) {
    return new Jca("AES/GCM/NoPadding", "AES", provider, iv -> new GCMParameterSpec(TAG_BITS, iv));
  }

  /** Native code is faster for a long text and needs no JIT. The JDK changes keys faster. */
  private record FastestAes(Engine forLong) implements Engine {
    static final Engine ENGINE =
        Providers.corretto() == null ? JDK_AES : new FastestAes(aes(Providers.corretto()));
    private static final int LONG = 4096;

    @Override
    public int run(
        boolean seal, byte[] key, byte[] iv, byte[] associated, Slice in, byte[] out, int at)
        throws GeneralSecurityException {
      return (in.length() < LONG ? JDK_AES : forLong).run(seal, key, iv, associated, in, out, at);
    }
  }

  // A holder, so that only a process that uses this cipher loads a provider for it.
  private static final class ChaCha {
    static final Engine ENGINE =
        Providers.conscrypt() == null
            ? new Lightweight(ChaCha20Poly1305::new)
            : new Jca(
                "ChaCha20/Poly1305/NoPadding",
                "ChaCha20",
                Providers.conscrypt(),
                IvParameterSpec::new);
  }

  private record Jca(
      ThreadLocal<Cipher> sealers,
      ThreadLocal<Cipher> openers,
      String keyType,
      Function<byte[], AlgorithmParameterSpec> parameters)
      implements Engine {

    // A Cipher is slow to make and large to keep, so threads own them rather than connections. One
    // for each direction lets a busy connection keep its expanded key.
    Jca(
        String name,
        String keyType,
        @Nullable Provider provider,
        Function<byte[], AlgorithmParameterSpec> parameters) {
      this(perThread(name, provider), perThread(name, provider), keyType, parameters);
    }

    @Override
    public int run(
        boolean seal, byte[] key, byte[] iv, byte[] associated, Slice in, byte[] out, int at)
        throws GeneralSecurityException {
      Cipher cipher = (seal ? sealers : openers).get();
      cipher.init(
          seal ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, keyType),
          parameters.apply(iv));
      cipher.updateAAD(associated);
      return cipher.doFinal(in.array(), in.offset(), in.length(), out, at);
    }

    private static ThreadLocal<Cipher> perThread(String name, @Nullable Provider provider) {
      return ThreadLocal.withInitial(() -> {
        try {
          return provider == null
              ? Cipher.getInstance(name, Providers.JDK_CIPHERS)
              : Cipher.getInstance(name, provider);
        } catch (GeneralSecurityException e) {
          throw new IllegalStateException(e);
        }
      });
    }
  }

  private record Lightweight(Supplier<AEADCipher> ciphers) implements Engine {
    @Override
    public int run(
        boolean seal, byte[] key, byte[] iv, byte[] associated, Slice in, byte[] out, int at)
        throws AEADBadTagException {
      AEADCipher cipher = ciphers.get();
      cipher.init(seal, new AEADParameters(new KeyParameter(key), TAG_BITS, iv, associated));
      int written = cipher.processBytes(in.array(), in.offset(), in.length(), out, at);
      try {
        return written + cipher.doFinal(out, at + written);
      } catch (InvalidCipherTextException e) {
        throw new AEADBadTagException();
      }
    }
  }
}
