package io.graphene.internal.trust;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.graphene.TrustAnchor;
import io.graphene.internal.crypto.X25519Key;
import io.graphene.internal.files.Disk;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TrustAnchor} as JSON: a key server's roots, perhaps with its whole feed, or else pins.
 */
public record TrustFile(
    int format,
    @JsonSetter(nulls = Nulls.SET) @Nullable List<byte[]> roots,
    @JsonSetter(nulls = Nulls.SET) @Nullable List<byte[]> feed,
    @JsonSetter(nulls = Nulls.SET) @Nullable List<Pin> pins) {

  /** One pinned member. The name and id repeat the record's, for whoever edits the file. */
  public record Pin(String name, String keyId, byte[] record, byte[] sealingKey) {}

  /** See {@link TrustAnchor#load}. */
  public static Anchor load(Path path) {
    return Files.isDirectory(path)
        ? new IdentityFolder(path).anchor()
        : Disk.json(path, TrustFile.class, TrustFile::toAnchor);
  }

  /** Reads a file that must hold a key server's roots. */
  public static ServerAnchor loadServer(Path path) {
    if (load(path) instanceof ServerAnchor anchor) {
      return anchor;
    }
    throw Disk.problem(path + " holds pinned keys; give a key server's trust.json");
  }

  /** Returns the file for a key server's roots. */
  public static TrustFile of(Roots roots) {
    return new TrustFile(1, roots.encoded(), null, null);
  }

  /** Returns the file for pinned keys. */
  public static TrustFile of(Pins pins) {
    return new TrustFile(1, null, null, pins.members().stream().map(TrustFile::toPin).toList());
  }

  /** Writes the file, which anyone may read. */
  public void write(Path file) {
    Disk.publish(file, Json.pretty(this));
  }

  private Anchor toAnchor() {
    if (pins != null && roots == null && feed == null) {
      return new Pins(pins.stream().map(TrustFile::toMember).toList());
    }
    if (roots == null || pins != null) {
      throw Disk.problem("it must hold either roots or pins");
    }
    Roots chain = Roots.decode(roots);
    return new ServerAnchor(chain, feed == null ? null : replay(feed, chain));
  }

  private static Revocations replay(List<byte[]> pages, Roots roots) {
    Revocations revocations = new Revocations();
    boolean whole = false;
    for (byte[] signed : pages) {
      FeedPage page = FeedPage.verify(signed, roots);
      revocations.apply(page);
      whole = page.isLast();
    }
    if (!whole) {
      throw Disk.problem("its list of revocations is cut short");
    }
    return revocations;
  }

  private static Pin toPin(Pins.Member member) {
    KeyRecord record = member.record();
    return new Pin(record.name(), record.id().toString(), record.encode(), member.sealingKey());
  }

  private static Pins.Member toMember(Pin pin) {
    KeyRecord record = KeyRecord.decode(pin.record);
    if (!record.issuedBy(record.keys())
        || !record.name().equals(Names.parse(pin.name))
        || !record.id().equals(KeyId.require(pin.keyId))
        || pin.sealingKey.length != X25519Key.SIZE) {
      throw Disk.problem("the pin of " + Text.quoted(pin.name) + " does not match its record");
    }
    return new Pins.Member(record, pin.sealingKey);
  }
}
