package io.graphene.fuzz;

class InstanceTcpFuzzTest extends InstanceTarget {
  InstanceTcpFuzzTest() {
    super(false);
  }
}
