package io.graphene.vectors;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.SecureRandomSpi;
import java.security.Security;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Takes over a JVM's default randomness, so that unchanged product code makes known keys. Bytes are
 * promised to a class, so the order in which classes draw does not matter.
 */
public final class ScriptedRandom extends SecureRandomSpi {
  private static final long serialVersionUID = 1;
  private static final Map<String, ByteBuffer> PROMISED = new ConcurrentHashMap<>();

  private final SecureRandom real = SecureRandom.getInstance("DRBG");

  public ScriptedRandom() throws GeneralSecurityException {}

  static void install() {
    Provider provider = new Provider("Scripted", "1", "Known bytes in place of random ones") {};
    provider.put("SecureRandom.Scripted", ScriptedRandom.class.getName());
    Security.insertProviderAt(provider, 1);
  }

  /** Makes a vector the next bytes that are drawn with this class on the stack. */
  static void promise(String simpleClassName, String vector) {
    PROMISED.put(simpleClassName, ByteBuffer.wrap(Vectors.bytes(vector)));
  }

  @Override
  protected void engineNextBytes(byte[] bytes) {
    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames ->
            frames
                .map(frame -> PROMISED.get(frame.getDeclaringClass().getSimpleName()))
                .filter(Objects::nonNull)
                .filter(ByteBuffer::hasRemaining)
                .findFirst())
        .ifPresentOrElse(promised -> promised.get(bytes), () -> real.nextBytes(bytes));
  }

  @Override
  protected void engineSetSeed(byte[] seed) {}

  @Override
  protected byte[] engineGenerateSeed(int count) {
    return real.generateSeed(count);
  }
}
