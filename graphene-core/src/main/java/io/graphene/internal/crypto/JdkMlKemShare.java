package io.graphene.internal.crypto;

import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import java.lang.reflect.Method;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import javax.crypto.SecretKey;
import javax.security.auth.DestroyFailedException;

/**
 * ML-KEM-768 from the JDK, which has it from Java 24 and runs it on vector instructions. The KEM
 * classes are newer than this library's baseline, so they are reached by reflection.
 */
final class JdkMlKemShare implements KeyShare {
  private static final String PROVIDER = "SunJCE";
  private static final String NAME = "ML-KEM-768";
  private static final String KEM = "javax.crypto.KEM";

  // What X.509 puts before the raw key.
  private static final byte[] PREFIX =
      HexFormat.of().parseHex("308204b2300b0609608648016503040402038204a100");
  private static final int KEY_SIZE = 1184;

  private final KeyPair pair;

  JdkMlKemShare() {
    try {
      pair = KeyPairGenerator.getInstance(NAME, PROVIDER).generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static boolean isAvailable() {
    Provider provider = Security.getProvider(PROVIDER);
    return Providers.nativeAllowed()
        && provider != null
        && provider.getService("KEM", NAME) != null;
  }

  static KeyExchanges.Answer answer(byte[] offered) {
    try {
      if (offered.length != KEY_SIZE) {
        throw new GeneralSecurityException("wrong size");
      }
      byte[] encoded = org.bouncycastle.util.Arrays.concatenate(PREFIX, offered);
      PublicKey key =
          KeyFactory.getInstance(NAME, PROVIDER).generatePublic(new X509EncodedKeySpec(encoded));
      Object result = call(Api.ENCAPSULATE, call(Api.NEW_ENCAPSULATOR, Api.INSTANCE, key));
      return new KeyExchanges.Answer(
          (byte[]) call(Api.CIPHERTEXT, result), secret(call(Api.KEY, result)));
    } catch (GeneralSecurityException e) {
      throw Reader.malformed("an ML-KEM key is not valid");
    }
  }

  @Override
  public byte[] publicValue() {
    return Slice.of(pair.getPublic().getEncoded()).from(PREFIX.length).copy();
  }

  @Override
  public Secret agree(byte[] ciphertext) {
    try {
      Object decapsulator = call(Api.NEW_DECAPSULATOR, Api.INSTANCE, pair.getPrivate());
      return secret(call(Api.DECAPSULATE, decapsulator, ciphertext));
    } catch (GeneralSecurityException e) {
      throw Reader.malformed("an ML-KEM ciphertext has the wrong size");
    }
  }

  @Override
  public void close() {
    try {
      pair.getPrivate().destroy();
    } catch (DestroyFailedException e) {
      // Erasing is best effort, and this JDK makes none.
    }
  }

  private static Secret secret(Object key) {
    return new Secret(((SecretKey) key).getEncoded());
  }

  private static Object call(Method method, Object target, Object... arguments)
      throws GeneralSecurityException {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof GeneralSecurityException refused) {
        throw refused;
      }
      throw new LinkageError("the JDK's KEM failed", e);
    }
  }

  private static final class Api {
    static final Method NEW_ENCAPSULATOR = method("", "newEncapsulator", PublicKey.class);
    static final Method NEW_DECAPSULATOR = method("", "newDecapsulator", PrivateKey.class);
    static final Method ENCAPSULATE = method("$Encapsulator", "encapsulate");
    static final Method DECAPSULATE = method("$Decapsulator", "decapsulate", byte[].class);
    static final Method CIPHERTEXT = method("$Encapsulated", "encapsulation");
    static final Method KEY = method("$Encapsulated", "key");
    static final Object INSTANCE = instance();

    private static Method method(String nested, String name, Class<?>... parameters) {
      try {
        return Class.forName(KEM + nested).getMethod(name, parameters);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("the JDK's KEM is incomplete", e);
      }
    }

    private static Object instance() {
      try {
        return call(
            method("", "getInstance", String.class, String.class), Api.class, NAME, PROVIDER);
      } catch (GeneralSecurityException e) {
        throw new LinkageError("the JDK's KEM is incomplete", e);
      }
    }
  }
}
