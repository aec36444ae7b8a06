/** Graphene's front end. */
module io.graphene.cfe {
  requires transitive io.graphene;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.transport;
  requires org.slf4j;

  exports io.graphene.cfe;
}
