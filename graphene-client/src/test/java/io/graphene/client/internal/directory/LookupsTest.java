package io.graphene.client.internal.directory;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LookupsTest {
  private final List<List<Integer>> batches = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> serverAnswers = new CompletableFuture<>();
  private final Lookups<Integer, Integer> lookups =
      new Lookups<>(
          1,
          keys -> {
            batches.add(keys);
            return serverAnswers.thenApply(
                now -> keys.stream().collect(Collectors.toMap(key -> key, key -> -key)));
          });

  @Test
  void questionsAreCoalescedAndBatched() {
    List<CompletableFuture<Optional<Integer>>> answers =
        IntStream.range(0, 5000).mapToObj(i -> lookups.find(i % 1000)).toList();
    serverAnswers.complete(null);

    IntStream.range(0, 5000).forEach(i -> assertThat(answers.get(i).join()).contains(-(i % 1000)));
    assertThat(batches.stream().flatMap(List::stream)).hasSize(1000).doesNotHaveDuplicates();
    assertThat(batches).hasSizeLessThan(500).allMatch(batch -> batch.size() <= Call.MAX_BATCH);
  }

  @Test
  void pastTheCapANewKeyIsRefusedAtOnceAndLaterAccepted() {
    List<CompletableFuture<Optional<Integer>>> answers =
        IntStream.range(0, Lookups.MAX_PENDING).mapToObj(lookups::find).toList();

    assertThat(reasonOf(() -> lookups.find(-1).join())).isEqualTo(Reason.OVERLOADED);
    serverAnswers.complete(null);
    answers.forEach(CompletableFuture::join);
    assertThat(lookups.find(-1).join()).contains(1);
  }
}
