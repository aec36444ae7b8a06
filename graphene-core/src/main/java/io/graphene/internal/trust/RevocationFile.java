package io.graphene.internal.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A list of revocations as lines of JSON. Each holds a stretch of the feed, so a change costs one
 * line however long the list is. Stretches may overlap, since processes share the file.
 */
public record RevocationFile(Path path) {
  // Several times what an entry needs, so that the rewrites cost no more than the appends did.
  private static final int ROOM_PER_ENTRY = 160;
  private static final int LEAST_ROOM = 64 * 1024;

  private record Line(
      int format,
      FeedPosition from,
      FeedPosition to,
      List<String> revoked,
      List<String> retired,
      Map<String, Long> sealingEpochs) {}

  /**
   * Reads the list, if there is one. It passes over a line that a crash cut short.
   *
   * @throws GrapheneException if a stretch is missing, or a later release wrote it
   */
  public Optional<Revocations> read() {
    if (!Files.exists(path)) {
      return Optional.empty();
    }
    Revocations list = new Revocations();
    new String(Disk.read(path, Disk.LARGE), UTF_8)
        .lines()
        .flatMap(text -> parse(text).stream())
        .forEach(line -> take(line, list));
    if (!list.hasNews()) {
      throw damaged();
    }
    return Optional.of(list);
  }

  /**
   * Stores news, as part of an {@link IdentityFolder#change}.
   *
   * @param news follows on from what was last read or stored
   * @param whole is stored instead if the file is missing, or has grown out of proportion
   */
  public void add(Revocations news, Revocations whole) {
    boolean follows = news.start().era() != 0 && Files.exists(path);
    if (follows && path.toFile().length() < LEAST_ROOM + ROOM_PER_ENTRY * whole.size()) {
      // The first line end keeps this line apart from one that was cut short.
      Disk.append(path, ("\n" + format(news)).getBytes(UTF_8));
      return;
    }
    Revocations merged;
    try {
      merged = read().orElseGet(Revocations::new);
    } catch (GrapheneException e) {
      checkNotNewer(e);
      merged = new Revocations();
    }
    merged.absorb(whole);
    Disk.replace(path, format(merged).getBytes(UTF_8));
  }

  private void take(Line line, Revocations list) {
    if (line.from.isAhead(list.position())) {
      throw damaged();
    }
    line.revoked.forEach(id -> list.learn(new FeedEntry.Revoked(key(id))));
    line.retired.forEach(id -> list.learn(new FeedEntry.Retired(key(id))));
    line.sealingEpochs.forEach((name, epoch) -> list.learn(new FeedEntry.Resealed(name, epoch)));
    list.advanceTo(line.to);
  }

  private KeyId key(String id) {
    return KeyId.parse(id).orElseThrow(this::damaged);
  }

  private GrapheneException damaged() {
    return Disk.problem(
        path + " is damaged; use the identity while its key server is up, which mends the file");
  }

  private Optional<Line> parse(String text) {
    try {
      return Optional.of(Json.readStored(text.getBytes(UTF_8), Line.class, path.toString()));
    } catch (GrapheneException e) {
      checkNotNewer(e);
      return Optional.empty();
    }
  }

  // What a later release stored is not damage, and writing over it would forget revocations.
  private static void checkNotNewer(GrapheneException failure) {
    if (failure.reason() == Reason.UNSUPPORTED_VERSION) {
      throw failure;
    }
  }

  private static String format(Revocations list) {
    Line line =
        new Line(
            1,
            list.start(),
            list.position(),
            hex(list.revoked()),
            hex(list.retired()),
            list.sealingEpochs());
    return new String(Json.write(line), UTF_8);
  }

  private static List<String> hex(Set<KeyId> keys) {
    return keys.stream().map(KeyId::toString).toList();
  }
}
