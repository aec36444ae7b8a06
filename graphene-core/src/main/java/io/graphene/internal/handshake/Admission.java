package io.graphene.internal.handshake;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.crypto.SuiteSpec;
import io.graphene.internal.trust.KeyRecord;
import io.graphene.internal.trust.Role;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Whom an instance admits.
 *
 * @param names the allow list
 * @param unsigned whether a client may turn signing off
 * @param newcomers whether a caller may bring keys that nobody vouches for, in order to enrol
 */
public record Admission(
    Predicate<String> names, Set<SuiteSpec> suites, boolean unsigned, boolean newcomers) {

  /** Refuses a caller that is not on the allow list, which may have changed since it came. */
  public void checkName(KeyRecord caller, Proposal proposal) {
    if (caller.role() != Role.NEWCOMER && !names.test(caller.name())) {
      throw new GrapheneException(
          Reason.NOT_ALLOWED,
          caller.name()
              + " is not allowed to call "
              + proposal.name()
              + "; add it to the allow list");
    }
  }

  /** Refuses an authenticated caller that may not have what it proposes. */
  void check(KeyRecord caller, Proposal proposal) {
    checkName(caller, proposal);
    if (!suites.contains(proposal.suite())) {
      throw new GrapheneException(
          Reason.UNSUPPORTED_SUITE,
          "%s does not accept the suite %s; use %s"
              .formatted(
                  proposal.name(),
                  proposal.suite(),
                  suites.stream()
                      .map(SuiteSpec::name)
                      .sorted()
                      .collect(Collectors.joining(" or "))));
    }
    if (!proposal.signed() && !unsigned) {
      throw new GrapheneException(
          Reason.SIGNING_REQUIRED,
          proposal.name() + " takes only signed calls; sign them, or let it permit unsigned ones");
    }
  }
}
