package io.graphene.fuzz;

class ClientUdpFuzzTest extends ClientTarget {
  ClientUdpFuzzTest() {
    super(true);
  }
}
