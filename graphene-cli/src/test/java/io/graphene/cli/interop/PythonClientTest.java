package io.graphene.cli.interop;

import static io.graphene.cli.harness.Cli.graphene;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Identity;
import io.graphene.Receipt;
import io.graphene.Request;
import io.graphene.cli.harness.PinnedMembers;
import io.graphene.cli.harness.Result;
import io.graphene.cli.harness.Running;
import io.graphene.client.GrapheneClient;
import io.graphene.testing.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.ObjectMapper;

/** Runs the client in src/test/python, which was written from the protocol's page alone. */
class PythonClientTest {
  private static Path python;

  @TempDir Path folder;

  @BeforeAll
  static void findPython() throws Exception {
    python = Tools.find("python3");
    String imports = "import noise, pytest, cryptography.hazmat.primitives.asymmetric.mlkem";
    if (Tools.run(python, "-c", imports).code() != 0) {
      Tools.missing("a package of src/test/python/requirements.txt");
    }
  }

  @Test
  void itDerivesThePublishedVectors() throws Exception {
    pytest("tests/test_vectors.py", Map.of());
  }

  @Test
  void itCallsARealInstanceAndJudgesReceiptsAsTheCommandLineDoes() throws Exception {
    PinnedMembers members = new PinnedMembers(folder);
    Identity.generate("prod/stranger").save(folder.resolve("stranger"));
    Path stored = folder.resolve("stored");

    try (Running instance = members.instance("--echo", "--receipts", stored).start()) {
      saveReceiptsOfJava(members, instance.address(), stored);
      pytest(
          "tests/test_instance.py",
          Map.of("GRAPHENE_FOLDER", folder.toString(), "GRAPHENE_PORT", "" + instance.port()));
    }

    Path body = Files.writeString(folder.resolve("body"), "hello");
    verify(members, folder.resolve("true-response.json"), "--request", body, "--response", body)
        .ok();
    assertThat(files(folder, "false-"))
        .hasSize(16)
        .allSatisfy(forged -> verify(members, forged).failure(1));
  }

  /** Saves both sides' receipts, once a burst of calls has been signed as a batch. */
  private void saveReceiptsOfJava(PinnedMembers members, String address, Path stored)
      throws IOException {
    try (GrapheneClient client =
        GrapheneClient.builder(Identity.load(folder.resolve("checkout")))
            .pinnedKeys(members.anchor())
            .target("prod/orders@" + address)
            .build()) {
      Request request = Request.of("echo", "from Java");
      while (largestBatch(stored) < 3) {
        Stream.generate(() -> client.sendAsync(request))
            .limit(11)
            .toList()
            .forEach(CompletableFuture::join);
      }
      Receipt receipt = client.send(request).receipt().orElseThrow();
      Files.write(folder.resolve("java-response.json"), receipt.toJson());
    }
    for (Path request : files(stored, "")) {
      Files.copy(request, folder.resolve("java-" + request.getFileName()));
    }
  }

  private static int largestBatch(Path receipts) throws IOException {
    int largest = 0;
    for (Path file : files(receipts, "")) {
      int size = new ObjectMapper().readTree(file.toFile()).get("batchSize").intValue();
      largest = Math.max(largest, size);
    }
    return largest;
  }

  private static Result verify(PinnedMembers members, Path receipt, Object... flags) {
    return graphene("receipt", "verify", receipt, "--trust", members.pins()).with(flags).run();
  }

  private static void pytest(String file, Map<String, String> environment) throws Exception {
    ProcessBuilder program = new ProcessBuilder(python.toString(), "-B", "-m", "pytest", file);
    program.environment().putAll(environment);
    Tools.run(program.directory(new File("src/test/python"))).ok();
  }

  private static List<Path> files(Path parent, String prefix) throws IOException {
    try (Stream<Path> files = Files.list(parent)) {
      return files.filter(file -> file.getFileName().toString().startsWith(prefix)).toList();
    }
  }
}
