package io.graphene.client.internal.directory;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.ConnectionPolicy;
import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Request;
import io.graphene.Response;
import io.graphene.client.internal.ClientRuntime;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.engine.ClientSettings;
import io.graphene.internal.handshake.Proposal;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.Text;
import io.graphene.internal.netty.Address;
import io.graphene.internal.netty.Resolver;
import io.graphene.internal.netty.Transport;
import io.graphene.internal.trust.KeyDirectory;
import io.graphene.internal.trust.Names;
import io.graphene.internal.wire.Reader;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Makes calls to whichever of the key server's addresses answers, and then stays with that one. */
final class Replicas implements AutoCloseable {
  /** How long one address gets to answer. */
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** The same for an admin's request, which may change thousands of keys. */
  static final Duration PATIENT = Duration.ofSeconds(15);

  private static final int GOODBYE_MILLIS = 250;

  private final List<Address> addresses;
  private final KeyDirectory directory;
  private final ClientSettings settings;
  private final Resolver resolver;
  private final Map<Address, ClientRuntime> clients = new HashMap<>();
  private int current;
  private boolean closed;

  Replicas(List<Address> addresses, KeyDirectory directory, SuiteSpec suite, Resolver resolver) {
    this.addresses = addresses;
    this.directory = directory;
    this.resolver = resolver;
    // What the key server vouches for carries its own signatures.
    this.settings =
        ClientSettings.of(new Proposal(Names.KEY_SERVER, suite, false), ConnectionPolicy.KEEP_OPEN);
  }

  /** Returns the addresses, starting with the one in use. */
  synchronized List<Address> inOrder() {
    List<Address> order = new ArrayList<>(addresses);
    Collections.rotate(order, -current);
    return order;
  }

  synchronized void prefer(Address address) {
    current = addresses.indexOf(address);
  }

  /** Moves on from an address, unless another call already has. */
  synchronized void avoid(Address address) {
    if (addresses.get(current).equals(address)) {
      current = (current + 1) % addresses.size();
    }
  }

  /** Fails with the server's own refusal, or with {@link Reason#KEY_SERVER_UNAVAILABLE}. */
  <Q, A> CompletableFuture<A> call(Call<Q, A> call, Q body, Duration timeout) {
    Request request = Request.of(call.method(), Json.write(body)).idempotent().timeout(timeout);
    return attempt(request, call.answer(), inOrder());
  }

  @Override
  public void close() {
    // A replica that hangs never answers a goodbye, and must not hold up a process's exit.
    CompletableFuture<Void> gone = stop().completeOnTimeout(null, GOODBYE_MILLIS, MILLISECONDS);
    if (!Transport.onEventLoop()) {
      gone.join();
    }
  }

  /** Closes without waiting. */
  synchronized CompletableFuture<Void> stop() {
    closed = true;
    return CompletableFuture.allOf(
        clients.values().stream().map(ClientRuntime::stop).toArray(CompletableFuture<?>[]::new));
  }

  private <A> CompletableFuture<A> attempt(Request request, Class<A> type, List<Address> order) {
    Address address = order.get(0);
    return send(address, request)
        .handleAsync(
            (response, failure) -> {
              if (failure != null) {
                throw unavailable(address, Failures.typed(failure));
              }
              return read(response, type);
            },
            Background.WORK)
        .exceptionallyCompose(failure -> {
          if (Failures.typed(failure).reason() != Reason.KEY_SERVER_UNAVAILABLE) {
            return failedFuture(failure);
          }
          avoid(address);
          return order.size() == 1
              ? failedFuture(failure)
              : attempt(request, type, order.subList(1, order.size()));
        });
  }

  private synchronized CompletableFuture<Response> send(Address address, Request request) {
    if (closed) {
      return failedFuture(new GrapheneException(Reason.CLOSED, "the directory was closed"));
    }
    return clients
        .computeIfAbsent(
            address,
            one ->
                new ClientRuntime(directory, Clock.systemUTC(), settings, List.of(one), resolver))
        .sendAsync(request);
  }

  private static <A> A read(Response response, Class<A> type) {
    if (response.status() != Call.REFUSED) {
      return Json.read(response.body(), type, "the key server's answer");
    }
    Call.Refused refused = Json.read(response.body(), Call.Refused.class, "the refusal");
    Reason reason = new Reader(new byte[] {(byte) refused.reason()}).reason();
    throw new GrapheneException(reason, Text.printable(refused.message()));
  }

  private static GrapheneException unavailable(Address address, GrapheneException why) {
    String cause =
        why.reason() == Reason.DEADLINE_EXCEEDED
            ? address + ": " + why.getMessage() + "; check that it is running"
            : why.getMessage();
    return new GrapheneException(
        Reason.KEY_SERVER_UNAVAILABLE, "cannot use the key server: " + cause, why);
  }
}
