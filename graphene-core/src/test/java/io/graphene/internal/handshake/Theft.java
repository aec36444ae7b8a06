package io.graphene.internal.handshake;

import io.graphene.Suite.Signing;
import io.graphene.internal.crypto.Secret;
import io.graphene.internal.crypto.Signatures;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.Credentials;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import io.graphene.sim.World;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A thief who holds every secret of a diverse suite but those of one family, or all of them. The
 * sealing key is always his, since it is not diversified.
 */
record Theft(int families, int survivor) {
  private static final int NOBODY = -1;
  private static final Map<String, List<SigningKey>> KEYS = new ConcurrentHashMap<>();

  /** Returns, for each diverse suite, each surviving family and then the theft of everything. */
  static Stream<Theft> all() {
    return Stream.of(2, 3, 4)
        .flatMap(k -> IntStream.rangeClosed(0, k).mapToObj(i -> new Theft(k, i < k ? i : NOBODY)));
  }

  /** Returns the root keys of someone, which are the same in every test. */
  static Credentials member(String name, int families) {
    List<SigningKey> keys =
        KEYS.computeIfAbsent(
                name,
                n -> SuiteSpec.DIVERSE_4.rootKeys().stream().map(SigningKey::generate).toList())
            .subList(0, families);
    List<SigningKey> issuer = keys.subList(0, 1);
    return new Credentials(
        KeyRecord.issue(name, Role.MEMBER, Signatures.publicHalves(keys), Instant.EPOCH, issuer),
        keys);
  }

  /** Returns a world whose instance also accepts the default suite, for the thief to aim at. */
  World world() {
    World world = new World();
    world.clientKeys.rotate(member("prod/checkout", families));
    world.instanceKeys.rotate(member(World.SERVICE, families));
    world.clientKeys.learn(world.instanceKeys);
    world.instanceKeys.learn(world.clientKeys);
    world.admission = new Admission(name -> true, Set.of(suite(), SuiteSpec.DEFAULT), true, false);
    return world;
  }

  SuiteSpec suite() {
    return SuiteSpec.parse("diverse-" + families);
  }

  boolean isTotal() {
    return survivor == NOBODY;
  }

  /** Returns one thing for each family: the real one, or for the survivor a substitute. */
  <T> List<T> loot(List<T> real, IntFunction<T> substitute) {
    return IntStream.range(0, real.size())
        .mapToObj(i -> i == survivor ? substitute.apply(i) : real.get(i))
        .toList();
  }

  /** Returns the things of the families that fell, and nothing for the survivor. */
  <T> List<T> fallen(List<T> real) {
    return IntStream.range(0, real.size()).filter(i -> i != survivor).mapToObj(real::get).toList();
  }

  /** Returns these keys, with one of the thief's own in the survivor's place. */
  List<SigningKey> keys(List<SigningKey> real) {
    return loot(real, member("thief", families).keys()::get);
  }

  /** Returns a session as the thief can rebuild it from all that he holds. */
  Agreement rebuild(DocumentedClient victim, Agreement real) {
    List<List<Secret>> exchanged =
        loot(victim.exchanged, i -> victim.exchanged.get(i).stream().map(Theft::guess).toList())
            .stream()
            .map(family -> family.stream().map(bytes -> new Secret(bytes.clone())).toList())
            .toList();
    List<Secret> later = exchanged.stream().skip(1).map(family -> family.get(0)).toList();
    KeySchedule derived = KeySchedule.derive(suite(), real.hash(), exchanged.get(0), later);
    // A fallen layer's own secrets are his too. With every exchange he has no need of them.
    List<Secret> chains =
        isTotal() ? derived.chains() : loot(secrets(victim, 0), derived.chains()::get);
    return new Agreement(
        real.proposal(),
        real.terms(),
        real.hash(),
        real.own(),
        keys(real.temporaryKeys()),
        real.peer(),
        chains,
        loot(secrets(victim, 32), derived.saltKeys()::get));
  }

  @Override
  public String toString() {
    Signing signing = isTotal() ? null : suite().rootKeys().get(survivor);
    return suite() + (isTotal() ? ", all stolen" : ", all stolen but the family of " + signing);
  }

  private List<Secret> secrets(DocumentedClient victim, int start) {
    return IntStream.range(0, families).mapToObj(i -> victim.secretOf(i).part(start, 32)).toList();
  }

  private static byte[] guess(byte[] secret) {
    return Secret.randomBytes(secret.length);
  }
}
