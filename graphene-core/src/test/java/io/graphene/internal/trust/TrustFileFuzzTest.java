package io.graphene.internal.trust;

import static io.graphene.internal.trust.SampleTrust.MEMBER_KEYS;
import static io.graphene.internal.trust.SampleTrust.PAGE;
import static io.graphene.internal.trust.SampleTrust.RECORD;
import static io.graphene.internal.trust.SampleTrust.ROOTS;
import static io.graphene.internal.trust.SampleTrust.ROOT_KEYS;

import io.graphene.Identity;
import io.graphene.Reason;
import io.graphene.internal.json.Json;
import io.graphene.testing.FakeDirectory;
import io.graphene.testing.FixedKeys;
import io.graphene.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A file of roots or pins by itself, and each JSON file of an identity's folder. */
class TrustFileFuzzTest extends FuzzTarget {
  private static final List<String> FILES =
      List.of("anchor.json", "trust.json", "identity.json", "sealing.json", "revocations.jsonl");

  private final List<byte[]> sound = new ArrayList<>();
  private IdentityFolder folder;

  TrustFileFuzzTest() {
    super(200, 2, Reason.BAD_CONFIGURATION, Reason.UNSUPPORTED_VERSION, Reason.UNKNOWN_KEY);
  }

  @BeforeAll
  void enrol(@TempDir Path path) throws IOException {
    folder = new IdentityFolder(path);
    folder.saveRoots(ROOTS);
    folder.saveSealingSecrets(List.of(new SealingSecret(1, new byte[32])));
    folder.saveCredentials(new Credentials(RECORD, MEMBER_KEYS), List.of("keys.example:1"), "");
    Revocations revocations = new Revocations();
    revocations.apply(PAGE);
    folder.revocationFile().add(revocations, revocations);
    new TrustFile(1, ROOTS.encoded(), List.of(PAGE.sign(ROOT_KEYS)), null).write(file(0));
    for (int i = 0; i < FILES.size(); i++) {
      sound.add(Files.readAllBytes(file(i)));
    }
  }

  @Override
  protected List<byte[]> examples() {
    FakeDirectory member = FixedKeys.member("pinned", 1);
    Pins pins = Pins.of(List.of(new PinnedIdentity(member.self(), member.sealingSecret())));
    List<byte[]> examples = new ArrayList<>(List.of(tagged(0, Json.write(TrustFile.of(pins)))));
    for (int i = 0; i < FILES.size(); i++) {
      examples.add(tagged(i, sound.get(i)));
    }
    return examples;
  }

  @Override
  protected void take(byte[] input) throws IOException {
    int which = choice(input, FILES.size());
    Files.write(file(which), rest(input));
    try {
      Anchor anchor = TrustFile.load(which == 0 ? file(0) : folder.path());
      anchor.revocationOf(RECORD.id());
      if (which > 0) {
        Identity.load(folder.path());
        folder.sealingSecrets();
      }
    } finally {
      Files.write(file(which), sound.get(which));
    }
  }

  private Path file(int which) {
    return folder.path().resolve(FILES.get(which));
  }
}
