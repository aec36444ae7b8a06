/** Graphene's server. */
@SuppressWarnings("module")
module io.graphene.instance {
  requires transitive io.graphene.client;
  requires io.netty.codec;
  requires io.netty.codec.haproxy;
  requires org.slf4j;

  exports io.graphene.instance;
  exports io.graphene.instance.internal to
      io.graphene.cks;
}
