package io.graphene.cks.internal.serve;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.Response;
import io.graphene.cks.internal.store.Member;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Call;
import io.graphene.instance.internal.Routes;
import io.graphene.internal.call.Failures;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.engine.InstanceCall;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.ThrottledLog;
import io.graphene.internal.trust.JoinToken;
import io.graphene.internal.trust.KeyId;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Names;
import io.graphene.internal.trust.Role;
import io.graphene.internal.wire.Reader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.event.Level;

/** The calls that the key server answers, and who may make each. */
public final class Handlers {
  // The largest honest request is a rotation to four keys with large signatures.
  private static final int MAX_REQUEST = 256 << 10;
  private static final ThrottledLog LOG = new ThrottledLog(Handlers.class);

  private final Store store;
  private final Replica replica;
  private final Executor forMembers;
  private final Executor forOutsiders;
  private final Duration rotationGrace;
  private final Routes routes = new Routes();

  private enum Access {
    ANYONE,
    NEWCOMER,
    /** Any registered key, even one that is retired or revoked. */
    REGISTERED,
    MEMBER,
    ADMIN
  }

  /**
   * Answers from a store, on executors that may block.
   *
   * @param forOutsiders serves newcomers and revoked keys, so that they cannot delay a revocation
   */
  public Handlers(
      Store store,
      Replica replica,
      Executor forMembers,
      Executor forOutsiders,
      Duration rotationGrace) {
    this.store = store;
    this.replica = replica;
    this.forMembers = forMembers;
    this.forOutsiders = forOutsiders;
    this.rotationGrace = rotationGrace;
  }

  /** Returns a handler for each call. Call it once. */
  public Routes routes() {
    route(
        Call.FEED, Access.REGISTERED, (caller, query) -> replica.follow(query, executorOf(caller)));
    serve(Call.ROOTS, Access.ANYONE, (caller, nothing) -> roots());
    serve(Call.ENROL, Access.NEWCOMER, this::enrol);
    serve(Call.ROTATE, Access.REGISTERED, this::rotate);
    serve(Call.RECORDS, Access.MEMBER, (caller, query) -> records(query));
    serve(
        Call.SEALING_KEYS,
        Access.MEMBER,
        (caller, query) ->
            new Call.SealingKeyMap(store.sealingKeys(batch(query.names(), Names::parse))));
    serve(
        Call.SEALING_SECRETS,
        Access.MEMBER,
        (caller, nothing) -> new Call.Secrets(store.sealingSecrets(caller)));
    serve(Call.MEMBERS, Access.ADMIN, (caller, query) -> new Call.Members(store.list(query)));
    serve(Call.AUDIT, Access.ADMIN, (caller, query) -> new Call.Events(store.audit(query.after())));
    administer(
        Call.ADD_TOKEN,
        grant ->
            change -> {
              change.admissions().addToken(grant);
              return new Call.Nothing();
            });
    administer(
        Call.RESEAL, query -> change -> new Call.Epoch(change.reseal(Names.parse(query.name()))));
    administer(
        Call.REVOKE_NAME,
        query -> change -> hex(change.withdrawals().revokeName(Names.parse(query.name()))));
    administer(
        Call.REVOKE_KEYS,
        query ->
            change ->
                hex(
                    change
                        .withdrawals()
                        .revokeKeys(batch(query.keys(), KeyId::require), query.evenUnknown())));
    return routes;
  }

  private Call.RootChain roots() {
    replica.refresh();
    return new Call.RootChain(replica.rootKeys().roots().encoded());
  }

  private Call.Joined enrol(KeyRecord caller, Call.Join join) {
    String token = JoinToken.hashOf(join.secret());
    store.checkIssued(token);
    return store.change(
        "newcomer",
        change -> {
          KeyRecord record = change.admissions().enrol(caller.keys(), token);
          return new Call.Joined(record.encode(), change.sealingSecrets(record.name()));
        });
  }

  private Call.Issued rotate(KeyRecord caller, Call.Successor next) {
    replica.revocations().checkNotRevoked(caller.id());
    if (next.keys().size() > Signatures.MAX_KEYS) {
      throw Reader.malformed("there are too many keys");
    }
    List<VerifyingKey> keys = next.keys().stream().map(VerifyingKey::decode).toList();
    byte[] statement = Call.Successor.statement(caller.id(), KeyId.of(keys));
    if (!Signatures.verify(keys, statement, next.signatures())) {
      throw new GrapheneException(Reason.BAD_SIGNATURE, "the new keys did not sign the rotation");
    }
    return store.change(
        actor(caller),
        change ->
            new Call.Issued(change.admissions().rotate(caller, keys, rotationGrace).encode()));
  }

  private Call.Records records(Call.Keys query) {
    List<Member> members = store.members(batch(query.keys(), KeyId::require));
    return new Call.Records(
        members.stream().filter(Member::isCurrent).map(Member::record).toList(),
        members.stream()
            .filter(each -> !each.isCurrent())
            .map(each -> each.id().toString())
            .toList());
  }

  private <Q, A> void administer(Call<Q, A> call, Function<Q, Store.Work<A>> work) {
    serve(
        call,
        Access.ADMIN,
        (caller, query) -> {
          A answer =
              store.change(
                  actor(caller),
                  change -> {
                    change.checkCurrent(caller.id());
                    return work.apply(query).run(change);
                  });
          replica.changed();
          return answer;
        });
  }

  private <Q, A> void serve(Call<Q, A> call, Access access, BiFunction<KeyRecord, Q, A> handler) {
    route(
        call,
        access,
        (caller, query) ->
            CompletableFuture.supplyAsync(
                () -> Response.of(Json.write(handler.apply(caller, query))), executorOf(caller)));
  }

  private Executor executorOf(KeyRecord caller) {
    boolean outsider =
        caller.role() == Role.NEWCOMER || replica.revocations().revoked().contains(caller.id());
    return outsider ? forOutsiders : forMembers;
  }

  private <Q> void route(
      Call<Q, ?> call,
      Access access,
      BiFunction<KeyRecord, Q, CompletableFuture<Response>> handler) {
    routes.addAsync(
        call.method(),
        request ->
            completedFuture(((InstanceCall) request).caller())
                .thenCompose(caller -> {
                  checkChannel(caller, ((InstanceCall) request).suite(), access, call);
                  authorise(caller, access, call);
                  return handler.apply(caller, parse(request.body(), call));
                })
                .exceptionally(failure -> refusal(call, failure)));
  }

  /** A diverse server accepts lesser suites too, but not from a caller whose keys allow more. */
  private void checkChannel(KeyRecord caller, SuiteSpec used, Access access, Call<?, ?> call) {
    SuiteSpec needed = replica.rootKeys().roots().newest().channelSuite(caller.keys());
    if (access != Access.ANYONE && !used.equals(needed)) {
      throw new GrapheneException(
          Reason.UNSUPPORTED_SUITE, call.method() + " must be called in the suite " + needed);
    }
  }

  private void authorise(KeyRecord caller, Access access, Call<?, ?> call) {
    boolean allowed =
        switch (access) {
          case ANYONE -> true;
          case NEWCOMER -> caller.role() == Role.NEWCOMER;
          case REGISTERED, MEMBER -> caller.role() != Role.NEWCOMER;
          case ADMIN -> caller.role() == Role.ADMIN;
        };
    if (!allowed) {
      String fix =
          access == Access.ADMIN ? "; use the admin identity from `graphene cks init`" : "";
      throw new GrapheneException(
          Reason.NOT_ALLOWED, caller.name() + " may not call " + call.method() + fix);
    }
    if (access == Access.MEMBER || access == Access.ADMIN) {
      replica.revocations().checkCurrent(caller.id());
    }
  }

  private static <Q> Q parse(byte[] body, Call<Q, ?> call) {
    if (body.length > MAX_REQUEST) {
      throw Limits.tooLarge("request", body.length, MAX_REQUEST).toException(false);
    }
    return Json.read(body, call.request(), "the request");
  }

  private static <T> List<T> batch(List<String> items, Function<String, T> parser) {
    if (items.isEmpty() || items.size() > Call.MAX_BATCH) {
      throw Reader.malformed("a batch must have from 1 to " + Call.MAX_BATCH + " items");
    }
    return items.stream().map(parser).toList();
  }

  private static Response refusal(Call<?, ?> call, Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    GrapheneException why =
        cause instanceof IllegalArgumentException
            ? new GrapheneException(Reason.MALFORMED, String.valueOf(cause.getMessage()))
            : Failures.typed(cause);
    boolean ownFault =
        why.getCause() instanceof SQLException
            || Set.of(Reason.INTERNAL, Reason.BAD_CONFIGURATION, Reason.OVERLOADED)
                .contains(why.reason());
    LOG.log(
        ownFault
            ? Level.WARN
            : why.reason() == Reason.KEY_SERVER_UNAVAILABLE ? Level.DEBUG : Level.INFO,
        () -> "refused " + call.method() + ": " + why.getMessage(),
        why.reason() == Reason.INTERNAL ? cause : null);
    // The details name the database, and the caller's best move is to try another replica.
    Call.Refused refused =
        ownFault
            ? new Call.Refused(
                Reason.KEY_SERVER_UNAVAILABLE.code(),
                "the key server is overloaded or cannot use its database; see its log")
            : new Call.Refused(why.reason().code(), why.getMessage());
    return Response.of(Call.REFUSED, Json.write(refused));
  }

  private static String actor(KeyRecord caller) {
    return caller.name() + " " + caller.id();
  }

  private static Call.Keys hex(List<KeyId> keys) {
    return new Call.Keys(keys.stream().map(KeyId::toString).toList());
  }
}
