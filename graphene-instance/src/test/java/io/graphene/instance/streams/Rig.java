package io.graphene.instance.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.graphene.GrapheneException;
import io.graphene.client.GrapheneClient;
import io.graphene.instance.GrapheneFixture;
import io.graphene.instance.GrapheneServer;
import io.graphene.instance.internal.InstanceRuntime;
import io.graphene.internal.call.Failures;
import io.graphene.testing.Cleanup;
import io.graphene.testing.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A fixture, and whatever else a test of streams starts. */
abstract class Rig extends Cleanup {

  GrapheneFixture fixture;

  @AfterEach
  void stopEverything() {
    close();
  }

  GrapheneClient serve(Consumer<GrapheneServer.Builder> setUp) {
    fixture = keep(GrapheneFixture.start(setUp));
    return fixture.client();
  }

  Relay relay() {
    return keep(new Relay(fixture.server().port()));
  }

  GrapheneClient through(Relay relay) {
    return keep(
        fixture.clientBuilder().target(GrapheneFixture.SERVER + "@" + relay.address()).build());
  }

  long bufferedAtServer() {
    return ((InstanceRuntime) fixture.server()).engine().bufferedBytes();
  }

  static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }

  /** Returns why a read or write failed. */
  static GrapheneException causeOf(ThrowingCallable action) {
    Throwable thrown = catchThrowable(action);
    assertThat(thrown).as("the failure").isNotNull();
    assertThat(Failures.unwrap(thrown)).isInstanceOf(IOException.class);
    return (GrapheneException) Failures.unwrap(thrown).getCause();
  }
}
