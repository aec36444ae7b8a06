package io.graphene.benchmarks.udp;

import io.graphene.benchmarks.harness.Pki;
import io.graphene.benchmarks.peers.CountingTrust;
import io.graphene.benchmarks.peers.EchoClient;
import io.graphene.benchmarks.peers.EchoServer;
import io.graphene.benchmarks.peers.Handshakes;
import io.graphene.internal.call.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's DTLS 1.2, with mutual P-256 certificates and a connection for each call. It is spared
 * timers and the closing alert, and each flight is one datagram.
 */
final class DtlsEcho implements EchoServer {
  private static final String[] CIPHERS = {"TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"};
  private static final int BUFFER = 32 * 1024;

  private final Pki pki = Pki.generate();
  private final CountingTrust trust = new CountingTrust(pki.authority());
  private final AtomicLong connections = new AtomicLong();
  private final End server = new End(pki.server());

  DtlsEcho() {
    Workers.daemons("dtls-server").newThread(this::serve).start();
  }

  @Override
  public InetSocketAddress address() {
    return (InetSocketAddress) server.socket.socket().getLocalSocketAddress();
  }

  @Override
  public EchoClient newClient(InetSocketAddress address) {
    End client = new End(pki.client());
    client.peer = address;
    ExecutorService thread = Executors.newSingleThreadExecutor(Workers.daemons("dtls-client"));
    return new EchoClient() {
      @Override
      public CompletableFuture<byte[]> call(byte[] body) {
        return CompletableFuture.supplyAsync(() -> client.call(body, address.getPort()), thread);
      }

      @Override
      public void close() {
        thread.shutdown();
        client.close();
      }
    };
  }

  @Override
  public Handshakes handshakes() {
    return new Handshakes(trust.clientsChecked(), connections.get() - trust.clientsChecked());
  }

  @Override
  public void close() {
    server.close();
  }

  private void serve() {
    try {
      while (true) {
        SSLEngine engine = server.context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(true);
        server.shakeHands(engine);
        connections.incrementAndGet();
        engine.wrap(ByteBuffer.wrap(server.read(engine)), server.out);
        server.flush();
      }
    } catch (ClosedChannelException closed) {
      // The benchmark is over.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One blocking socket, and the context whose cache lets its engines resume. */
  private final class End {
    final SSLContext context;
    final DatagramChannel socket;
    final ByteBuffer out = ByteBuffer.allocate(2 * BUFFER);
    @Nullable SocketAddress peer;

    private final ByteBuffer in = ByteBuffer.allocate(BUFFER).flip();
    private final ByteBuffer plain = ByteBuffer.allocate(BUFFER);
    private final ByteBuffer empty = ByteBuffer.allocate(0);

    End(Pki.Holder own) {
      try {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("own", own.key(), new char[0], new Certificate[] {own.certificate()});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        context = SSLContext.getInstance("DTLSv1.2");
        context.init(keys.getKeyManagers(), new TrustManager[] {trust}, null);
        socket =
            DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      } catch (GeneralSecurityException | IOException e) {
        throw new IllegalStateException(e);
      }
    }

    byte[] call(byte[] body, int port) {
      try {
        SSLEngine engine = context.createSSLEngine("localhost", port);
        engine.setUseClientMode(true);
        shakeHands(engine);
        engine.wrap(ByteBuffer.wrap(body), out);
        return read(engine);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void shakeHands(SSLEngine engine) throws IOException {
      engine.setEnabledCipherSuites(CIPHERS);
      engine.beginHandshake();
      for (HandshakeStatus next;
          (next = engine.getHandshakeStatus()) != HandshakeStatus.NOT_HANDSHAKING; ) {
        switch (next) {
          case NEED_WRAP -> engine.wrap(empty, out);
          case NEED_TASK -> engine.getDelegatedTask().run();
          case NEED_UNWRAP_AGAIN -> engine.unwrap(empty, plain);
          default -> unwrap(engine);
        }
      }
    }

    byte[] read(SSLEngine engine) throws IOException {
      while (plain.position() == 0) {
        unwrap(engine);
      }
      byte[] body = Arrays.copyOf(plain.array(), plain.position());
      plain.clear();
      return body;
    }

    void flush() throws IOException {
      if (out.position() > 0) {
        socket.send(out.flip(), peer);
        out.clear();
      }
    }

    void close() {
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void unwrap(SSLEngine engine) throws IOException {
      if (!in.hasRemaining()) {
        flush();
        peer = socket.receive(in.clear());
        in.flip();
      }
      engine.unwrap(in, plain);
    }
  }
}
