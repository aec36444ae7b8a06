package io.graphene.benchmarks.peers;

import io.graphene.benchmarks.harness.Pki;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.OpenSslSession;
import io.netty.handler.ssl.OpenSslSessionContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** One kind of mutual TLS with P-256 certificates. The caller releases the contexts it makes. */
final class Tls {
  static final String HYBRID = "X25519MLKEM768";
  static final String X25519 = "X25519";

  private static final Pki PKI =
      Optional.ofNullable(System.getProperty(Pki.FOLDER))
          .map(Path::of)
          .map(Pki::read)
          .orElseGet(Pki::generate);
  private static final List<String> JDK_CIPHERS =
      List.of("TLS_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384");

  private final String protocol;
  private final @Nullable String boringSslGroup;
  private final CountingTrust trust = new CountingTrust(PKI.authority());

  private Tls(String protocol, @Nullable String boringSslGroup) {
    this.protocol = protocol;
    this.boringSslGroup = boringSslGroup;
  }

  static Tls jdk(String protocol) {
    return new Tls(protocol, null);
  }

  static Tls boringSsl(String group) {
    return new Tls("TLSv1.3", group);
  }

  SslContext serverContext(UnaryOperator<SslContextBuilder> application) {
    return build(
        application
            .apply(SslContextBuilder.forServer(PKI.server().key(), PKI.server().certificate()))
            .clientAuth(ClientAuth.REQUIRE));
  }

  SslContext clientContext(UnaryOperator<SslContextBuilder> application) {
    // The authority has one server, so the chain identifies it. A client that must not resume is
    // given no host name, and could not check one.
    return build(
        application
            .apply(SslContextBuilder.forClient())
            .keyManager(PKI.client().key(), PKI.client().certificate())
            .endpointIdentificationAlgorithm(null));
  }

  /** Returns how often a server has checked a client's certificate. Resumption skips that. */
  long fullHandshakes() {
    return trust.clientsChecked();
  }

  /** Fails unless a session has the protocol and, where the library tells, the group named. */
  void check(SSLSession session) {
    String group = session instanceof OpenSslSession boring ? boring.getNamedGroup() : null;
    if (!protocol.equals(session.getProtocol())
        || (boringSslGroup != null && !boringSslGroup.equalsIgnoreCase(group))) {
      throw new IllegalStateException(
          "expected %s with %s, but got %s with %s"
              .formatted(protocol, boringSslGroup, session.getProtocol(), group));
    }
  }

  private SslContext build(SslContextBuilder builder) {
    builder.protocols(protocol).trustManager(trust);
    if (boringSslGroup == null) {
      builder.sslProvider(SslProvider.JDK).ciphers(JDK_CIPHERS);
    } else {
      // Counted references spare it finalizers, and callbacks in place spare it task objects.
      builder
          .sslProvider(SslProvider.OPENSSL_REFCNT)
          .option(OpenSslContextOption.USE_TASKS, false)
          .option(OpenSslContextOption.GROUPS, new String[] {boringSslGroup});
    }
    try {
      SslContext context = builder.build();
      if (context.isClient() && context.sessionContext() instanceof OpenSslSessionContext cache) {
        cache.setSessionCacheEnabled(true);
      }
      return context;
    } catch (SSLException e) {
      throw new IllegalStateException(e);
    }
  }
}
