package io.graphene.fuzz;

class ClientTcpFuzzTest extends ClientTarget {
  ClientTcpFuzzTest() {
    super(false);
  }
}
