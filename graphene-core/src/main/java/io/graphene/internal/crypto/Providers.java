package io.graphene.internal.crypto;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import io.graphene.Suite.Signing;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.Provider;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.conscrypt.Conscrypt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Picks the fastest provider that loads, for each job. None is ever registered with the JVM. The
 * system property {@code graphene.native=false} keeps to pure Java.
 */
public final class Providers {
  // The JDK's providers are asked for by name. One that an application has listed first may be far
  // slower, make keys that the native code refuses, or already serve another layer of the suite.
  static final String JDK_CIPHERS = "SunJCE";
  static final String JDK_DIGESTS = "SUN";

  private static final Logger LOG = LoggerFactory.getLogger(Providers.class);

  private Providers() {}

  /** Returns whether native code may be tried at all. */
  public static boolean nativeAllowed() {
    return !"false".equalsIgnoreCase(System.getProperty("graphene.native"));
  }

  /** Says that pure Java does a job, and why. */
  public static void didNotLoad(String job, Throwable why) {
    String cause = String.valueOf(why.getCause() == null ? why : why.getCause());
    LOG.info("native code for {} did not load, so pure Java takes over: {}", job, cause);
  }

  /** Returns the name of the library that signs and verifies. */
  public static String signatureProvider() {
    return Corretto.PROVIDER == null ? "bouncycastle" : "corretto";
  }

  /** Returns the name of the library that does X25519. */
  public static String agreementProvider() {
    return Boring.PROVIDER == null ? "bouncycastle" : "conscrypt";
  }

  /** Returns the name of the library that does Blake2b in a busy process, and loads it. */
  public static String hashProvider() {
    return Sodium.isLoaded() ? "libsodium" : "bouncycastle";
  }

  static Provider forSignatures(Signing signing) {
    Provider nativeCode =
        switch (signing) {
          case ML_DSA_65 -> Boring.PROVIDER;
          case SLH_DSA_128F -> null;
          default -> Corretto.PROVIDER;
        };
    return nativeCode == null ? PureJava.PROVIDER : nativeCode;
  }

  /** Returns the provider of AES-GCM for long texts, if it loads. */
  static @Nullable Provider corretto() {
    return Corretto.PROVIDER;
  }

  /** Returns the provider of X25519 and ChaCha20-Poly1305, if it loads. */
  static @Nullable Provider conscrypt() {
    return Boring.PROVIDER;
  }

  /** Returns a factory for keys that the signature provider can use. */
  static KeyFactory keyFactory(Signing signing) throws GeneralSecurityException {
    Provider provider = forSignatures(signing);
    String algorithm = Schemes.keyType(signing);
    // Corretto has no factory for Ed25519; it takes the JDK's keys.
    return provider.getService("KeyFactory", algorithm) == null
        ? KeyFactory.getInstance(algorithm, "SunEC")
        : KeyFactory.getInstance(algorithm, provider);
  }

  /** Returns a generator of keys that the signature provider can use. */
  static KeyPairGenerator keyPairGenerator(Signing signing) throws GeneralSecurityException {
    String algorithm = Schemes.keyType(signing);
    // Bouncy Castle takes seconds over an RSA key, which is too long for a handshake to wait.
    return algorithm.equals("RSA") && Corretto.PROVIDER == null
        ? KeyPairGenerator.getInstance(algorithm, "SunRsaSign")
        : KeyPairGenerator.getInstance(algorithm, forSignatures(signing));
  }

  private interface Loader {
    Provider load() throws GeneralSecurityException;
  }

  private static @Nullable Provider load(String job, Loader loader) {
    if (!nativeAllowed()) {
      return null;
    }
    try {
      return loader.load();
    } catch (GeneralSecurityException | RuntimeException | LinkageError e) {
      didNotLoad(job, e);
      return null;
    }
  }

  // One holder for each provider, so that a process loads only those that it uses.
  private static final class Corretto {
    static final @Nullable Provider PROVIDER =
        load(
            "signatures and AES",
            () -> {
              Throwable error = AmazonCorrettoCryptoProvider.INSTANCE.getLoadingError();
              if (error != null) {
                throw new GeneralSecurityException(error);
              }
              return AmazonCorrettoCryptoProvider.INSTANCE;
            });
  }

  private static final class Boring {
    static final @Nullable Provider PROVIDER =
        load(
            "X25519, ML-DSA and ChaCha20",
            () -> {
              Provider provider = Conscrypt.newProvider();
              // Some JDKs refuse key agreement from a repackaged jar; find that out now.
              javax.crypto.KeyAgreement.getInstance("XDH", provider);
              return provider;
            });
  }

  private static final class PureJava {
    static final Provider PROVIDER = new BouncyCastleProvider();
  }
}
