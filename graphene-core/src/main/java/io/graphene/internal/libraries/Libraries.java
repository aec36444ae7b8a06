package io.graphene.internal.libraries;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.netty.util.concurrent.EventExecutor;
import java.lang.reflect.Method;
import java.security.CodeSource;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;

/**
 * Refuses a library that an application's build has made too old, which would otherwise fail in the
 * middle of a handshake. It looks for a method that came with the version, since a shaded jar keeps
 * no version numbers.
 */
public final class Libraries {
  private Libraries() {}

  /** Checks all that a client or server needs. */
  public static void check() {
    checkNetty();
    checkBouncyCastle();
  }

  /** Checks what sockets need. */
  public static void checkNetty() {
    require("Netty 4.2", EventExecutor.class, () -> EventExecutor.class.getMethod("isSuspended"));
  }

  /** Checks what keys need. Before 1.87, HQC also gave other secrets, so peers would not agree. */
  public static void checkBouncyCastle() {
    require(
        "Bouncy Castle 1.87",
        Digest.class,
        () -> MLDSAPrivateKeyParameters.class.getMethod("withPreferredFormat", int.class));
  }

  private interface Probe {
    Method find() throws NoSuchMethodException;
  }

  private static void require(String version, Class<?> inEveryVersion, Probe probe) {
    try {
      probe.find();
    } catch (NoSuchMethodException | NoClassDefFoundError e) {
      CodeSource source = inEveryVersion.getProtectionDomain().getCodeSource();
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "Graphene needs "
              + version
              + " or later, but found an older one"
              + (source == null ? "" : " in " + source.getLocation())
              + "; raise its version in your build, or relocate Graphene's copy in a shaded jar");
    }
  }
}
