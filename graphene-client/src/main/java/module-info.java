/** Graphene's client. */
// It is open so that Jackson can read and write its records.
@SuppressWarnings("module")
open module io.graphene.client {
  requires transitive io.graphene;
  requires transitive io.netty.buffer;
  requires transitive io.netty.common;
  requires transitive io.netty.transport;
  requires com.fasterxml.jackson.annotation;
  requires com.github.benmanes.caffeine;
  requires org.slf4j;

  exports io.graphene.client;
  exports io.graphene.netty;
  exports io.graphene.client.internal to
      io.graphene.cks,
      io.graphene.instance;
  exports io.graphene.client.internal.directory to
      io.graphene.cks,
      io.graphene.instance;
  exports io.graphene.client.internal.fanout to
      io.graphene.cks,
      io.graphene.instance;
  exports io.graphene.client.internal.stream to
      io.graphene.cks,
      io.graphene.instance;
}
