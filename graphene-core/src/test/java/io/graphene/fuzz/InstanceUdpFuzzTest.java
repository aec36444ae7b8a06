package io.graphene.fuzz;

class InstanceUdpFuzzTest extends InstanceTarget {
  InstanceUdpFuzzTest() {
    super(true);
  }
}
