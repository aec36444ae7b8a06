package io.graphene.cfe.internal.pool;

import io.graphene.cfe.FrontEnd.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where connections go, as of one moment. It never changes, so any thread may read it.
 *
 * @param rotation the listed instances that are ready
 * @param reserve those that were ready, and have missed a probe since
 */
record Routing(
    List<Instance> all,
    Map<Long, Instance> owners,
    List<Instance> rotation,
    List<Instance> reserve) {

  static Routing of(Collection<Instance> members) {
    Map<Long, Instance> owners = new HashMap<>();
    List<Instance> rotation = new ArrayList<>();
    List<Instance> reserve = new ArrayList<>();
    // A process that has two addresses gets one turn, at an address that answers.
    Set<Long> hasTurn = new HashSet<>();
    List<Instance> alive =
        members.stream()
            .filter(instance -> instance.state() != State.DOWN)
            .sorted(Comparator.comparing(Instance::isSuspect))
            .toList();
    for (Instance instance : alive) {
      owners.putIfAbsent(instance.route(), instance);
      if (instance.isListed() && instance.state() == State.READY && hasTurn.add(instance.route())) {
        (instance.isSuspect() ? reserve : rotation).add(instance);
      }
    }
    return new Routing(List.copyOf(members), owners, rotation, reserve);
  }

  boolean hasReady() {
    return !rotation.isEmpty() || !reserve.isEmpty();
  }

  @Nullable Instance owner(long route) {
    return owners.get(route);
  }

  @Nullable Instance next(int turn, Collection<Instance> tried) {
    Instance ready = pick(rotation, turn, tried);
    return ready != null ? ready : pick(reserve, turn, tried);
  }

  private static @Nullable Instance pick(
      List<Instance> from, int turn, Collection<Instance> tried) {
    for (int i = 0; i < from.size(); i++) {
      Instance candidate = from.get(Math.floorMod((long) turn + i, from.size()));
      if (!tried.contains(candidate)) {
        return candidate;
      }
    }
    return null;
  }
}
