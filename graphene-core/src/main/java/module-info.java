/** The types that Graphene's clients and servers share. */
// It is open so that Jackson can read and write its records.
@SuppressWarnings({"module", "requires-automatic"})
open module io.graphene {
  requires transitive org.jspecify;
  requires com.amazon.corretto.crypto.provider;
  requires tools.jackson.databind;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.transport;
  requires io.netty.transport.classes.epoll;
  requires io.netty.transport.unix.common;
  requires jdk.management;
  requires org.bouncycastle.pkix;
  requires org.bouncycastle.provider;
  requires org.conscrypt;
  requires org.slf4j;

  exports io.graphene;
  exports io.graphene.internal.call to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.crypto to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.datagram to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.engine to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.files to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.handshake to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.json to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.keyfile to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.libraries to
      io.graphene.cfe;
  exports io.graphene.internal.log to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.mux to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.netty to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.receipt to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.session to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.trust to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
  exports io.graphene.internal.wire to
      io.graphene.cfe,
      io.graphene.cks,
      io.graphene.client,
      io.graphene.instance;
}
