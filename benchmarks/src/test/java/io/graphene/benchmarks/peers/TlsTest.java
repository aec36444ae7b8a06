package io.graphene.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
  @ParameterizedTest
  @CsvSource({"X25519,X25519MLKEM768", "X25519MLKEM768,X25519"})
  void aSessionPassesOnlyAsItsOwnGroupAndVersion(String group, String other) {
    Tls tls = Tls.boringSsl(group);
    SslContext serverContext = tls.serverContext(UnaryOperator.identity());
    SslContext clientContext = tls.clientContext(UnaryOperator.identity());
    EmbeddedChannel server = channel(serverContext);
    EmbeddedChannel client = channel(clientContext);
    pass(client, server);
    pass(server, client);
    SSLSession session = client.pipeline().get(SslHandler.class).engine().getSession();

    assertThatNoException().isThrownBy(() -> tls.check(session));
    assertThatIllegalStateException().isThrownBy(() -> Tls.boringSsl(other).check(session));
    assertThatIllegalStateException().isThrownBy(() -> Tls.jdk("TLSv1.2").check(session));

    client.finishAndReleaseAll();
    server.finishAndReleaseAll();
    ReferenceCountUtil.release(clientContext);
    ReferenceCountUtil.release(serverContext);
  }

  private static EmbeddedChannel channel(SslContext context) {
    EmbeddedChannel channel = new EmbeddedChannel();
    channel.pipeline().addLast(context.newHandler(channel.alloc()));
    return channel;
  }

  private static void pass(EmbeddedChannel from, EmbeddedChannel to) {
    while (!from.outboundMessages().isEmpty()) {
      to.writeInbound(from.outboundMessages().remove());
    }
  }
}
