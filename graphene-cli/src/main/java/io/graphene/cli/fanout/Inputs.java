package io.graphene.cli.fanout;

import io.graphene.cli.client.ClientOptions;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies of the tasks. One for all is read at once, and any other when its turn comes. */
final class Inputs {
  private final List<Path> files;
  private final int count;
  private final ClientOptions client;
  private final byte @Nullable [] forAll;

  /** Checks that there is a usable input for each of this many instances. */
  Inputs(List<Path> files, int count, Terminal terminal, ClientOptions client) throws IOException {
    if (files.size() > 1 && files.size() != count) {
      throw new IllegalArgumentException(
          "%s files do not match %s %s; give one file for all, or one for each"
              .formatted(files.size(), count, count == 1 ? "instance" : "instances"));
    }
    this.files = files;
    this.count = count;
    this.client = client;
    for (Path file : files) {
      check(file);
    }
    if (files.isEmpty()) {
      forAll = client.readBody(terminal.in(), "standard input");
    } else {
      forAll = files.size() == 1 ? read(files.get(0)) : null;
    }
  }

  int count() {
    return count;
  }

  /** Returns an instance's file as the user named it, or "-" for standard input. */
  String name(int index) {
    return files.isEmpty() ? "-" : files.get(forAll == null ? index : 0).toString();
  }

  byte[] read(int index) {
    try {
      return forAll != null ? forAll : read(files.get(index));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void check(Path file) throws IOException {
    file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
    if (Files.isDirectory(file)) {
      throw new Failure(file + " is a folder; name the files in it");
    }
    client.checkBodySize(Files.size(file), file);
  }

  private byte[] read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return client.readBody(in, file);
    }
  }
}
