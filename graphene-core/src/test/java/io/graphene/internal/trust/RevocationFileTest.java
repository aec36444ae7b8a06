package io.graphene.internal.trust;

import static io.graphene.testing.Failing.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RevocationFileTest {
  private final Revocations whole = new Revocations();
  private RevocationFile file;
  private long keys;

  @BeforeEach
  void storeAFirstList(@TempDir Path dir) {
    file = new RevocationFile(dir.resolve("list"));
    file.add(revoke(100), whole);
  }

  @Test
  void aChangeAddsOneShortLineAndLeavesTheRestAlone() throws IOException {
    String before = Files.readString(file.path());

    file.add(revoke(1), whole);

    assertThat(Files.readString(file.path()))
        .startsWith(before)
        .hasSizeLessThan(before.length() + 400);
    assertHoldsAll();
  }

  @Test
  void aLineThatACrashCutShortIsPassedOver() throws IOException {
    Files.writeString(file.path(), "\n{\"format\":1,\"fr", StandardOpenOption.APPEND);
    assertHoldsAll();

    file.add(revoke(1), whole);
    assertHoldsAll();
  }

  @Test
  void processesMayStoreTheSameNewsInAnyOrder() {
    Revocations first = revoke(1);
    Revocations second = revoke(1);

    Stream.of(first, second, first).forEach(news -> file.add(news, whole));

    assertHoldsAll();
  }

  @Test
  void aMissingStretchIsRefusedAndTheWholeListMendsIt() throws IOException {
    file.add(revoke(1), whole);
    file.add(revoke(1), whole);
    List<String> lines = new ArrayList<>(Files.readAllLines(file.path()));
    lines.remove(1);
    Files.write(file.path(), lines);

    assertThat(failureOf(file::read)).hasMessageContaining("damaged");

    file.add(whole, whole);
    assertHoldsAll();
  }

  @Test
  void aFileThatIsDeletedOrBloatedIsWrittenAfresh() throws IOException {
    Files.delete(file.path());
    file.add(revoke(1), whole);
    assertHoldsAll();

    String line = Files.readString(file.path());
    Files.writeString(file.path(), ("\n" + line).repeat(30), StandardOpenOption.APPEND);
    file.add(revoke(1), whole);

    assertThat(Files.readAllLines(file.path())).hasSize(1);
    assertHoldsAll();
  }

  @Test
  void aLaterReleasesFileIsNeverWrittenOver() throws IOException {
    Files.writeString(file.path(), "{\"format\":2}");

    assertThat(failureOf(() -> file.add(whole, whole))).hasMessageContaining("newer");
    assertThat(file.path()).hasContent("{\"format\":2}");
  }

  /** Takes a page that revokes some more keys, and returns its news. */
  private Revocations revoke(int count) {
    List<FeedEntry> entries =
        Stream.<FeedEntry>generate(() -> new FeedEntry.Revoked(new KeyId(7, keys++)))
            .limit(count)
            .toList();
    FeedPosition from = whole.hasNews() ? whole.position() : FeedPosition.start(1);
    FeedPage page = new FeedPage(from, entries, keys, 0);
    Revocations news = new Revocations(whole.position());
    news.apply(page);
    whole.apply(page);
    return news;
  }

  private void assertHoldsAll() {
    Revocations stored = file.read().orElseThrow();
    assertThat(stored.revoked()).hasSize((int) keys).isEqualTo(whole.revoked());
    assertThat(stored.position()).isEqualTo(whole.position());
  }
}
