package io.graphene.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.graphene.GrapheneException;
import io.graphene.Reason;
import io.graphene.internal.json.Json;
import io.graphene.internal.log.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Small files, written whole or not at all and readable by their owner alone. Every failure is a
 * {@link GrapheneException} with {@link Reason#BAD_CONFIGURATION} that names the file.
 */
public final class Disk {
  /** The limit for a file that lists a fleet's keys. */
  public static final int LARGE = 256 << 20;

  /** The limit for any other file. */
  public static final int SMALL = 1 << 20;

  /** How the name of a file begins until it is whole. A crash may leave one behind. */
  public static final String DRAFT = ".draft-";

  private static final Duration LOCK_WAIT = Duration.ofSeconds(10);

  // A file lock belongs to the whole process, so its threads take turns before they ask for one.
  private static final List<Object> TURNS = Stream.generate(Object::new).limit(64).toList();

  private Disk() {}

  /** Writes a file's content. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Reads a whole file, which may be a pipe. */
  public static byte[] read(Path file, int limit) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(limit + 1);
      if (bytes.length > limit) {
        throw problem(file + " is larger than " + Text.size(limit) + "; it is the wrong file");
      }
      return bytes;
    } catch (IOException e) {
      throw failed("read", file, e);
    }
  }

  /** Reads a small file as UTF-8, less any byte-order mark. */
  public static String text(Path file) {
    return new String(read(file, SMALL), UTF_8).replace("\uFEFF", "");
  }

  /** Reads a JSON file that has the field {@code "format": 1}, and interprets it. */
  public static <T, R> R json(Path file, Class<T> type, Function<T, R> meaning) {
    byte[] bytes = read(file, LARGE);
    try {
      return meaning.apply(Json.readStored(bytes, type, "it"));
    } catch (GrapheneException | IllegalArgumentException e) {
      throw new GrapheneException(
          Reason.BAD_CONFIGURATION,
          "cannot use " + file + ": " + e.getMessage() + "; check the path, or restore the file",
          e);
    }
  }

  /** Writes a new file to the disk. It never overwrites one. */
  public static void create(Path file, byte[] bytes) {
    create(file, out -> out.write(bytes));
  }

  /** Writes a new file to the disk. It never overwrites one. */
  public static void create(Path file, Content content) {
    // Unlike a rename, a link fails if the name is taken.
    write(file, content, true, draft -> Files.createLink(file, draft));
  }

  /** Writes a file to the disk, in place of any that was there. */
  public static void replace(Path file, byte[] bytes) {
    write(file, out -> out.write(bytes), true, draft -> rename(draft, file));
  }

  /** Like {@link #replace}, for a file that holds no secret and that others must read. */
  public static void publish(Path file, byte[] bytes) {
    write(
        file,
        out -> out.write(bytes),
        true,
        draft -> {
          if (isPosix(draft)) {
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
          }
          rename(draft, file);
        });
  }

  /** Like {@link #replace}, but does not wait for the disk, so a power cut may damage the file. */
  public static void cache(Path file, byte[] bytes) {
    write(file, out -> out.write(bytes), false, draft -> rename(draft, file));
  }

  /** Adds to the end of a file on the disk. A crash may leave only some of the bytes. */
  public static void append(Path file, byte[] bytes) {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.APPEND)) {
      Channels.newOutputStream(channel).write(bytes);
      channel.force(true);
    } catch (IOException e) {
      throw failed("write", file, e);
    }
  }

  /** Returns the files in a folder whose names match a glob. */
  public static List<Path> list(Path folder, String glob) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
      return StreamSupport.stream(files.spliterator(), false).toList();
    } catch (IOException e) {
      throw failed("read", folder, e);
    }
  }

  /** Returns the user that a file belongs to. */
  public static UserPrincipal owner(Path file) {
    try {
      return Files.getOwner(file);
    } catch (IOException e) {
      throw failed("read", file, e);
    }
  }

  /** Deletes a file or an empty folder, if it is there. */
  public static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw failed("delete", file, e);
    }
  }

  /** Runs an action while no other thread or process holds the same lock file. */
  public static void locked(Path lock, Runnable action) {
    try {
      Path folder = folderOf(lock).toRealPath();
      synchronized (TURNS.get(Math.floorMod(folder.hashCode(), TURNS.size()))) {
        try (FileChannel channel =
            FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          long start = System.nanoTime();
          while (channel.tryLock() == null) {
            if (System.nanoTime() - start > LOCK_WAIT.toNanos()) {
              throw new IOException("another process holds it");
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(2));
          }
          action.run();
        }
      }
    } catch (IOException e) {
      throw failed("lock", lock, e);
    }
  }

  /** Returns the exception for a file or setting that cannot be used. */
  public static GrapheneException problem(String message) {
    return new GrapheneException(Reason.BAD_CONFIGURATION, message);
  }

  /** Returns the exception for a file that the system would not read or write. */
  public static GrapheneException failed(String verb, Path file, IOException cause) {
    String why;
    switch (cause) {
      case NoSuchFileException _ -> why = "there is no such file; check the path";
      case AccessDeniedException _ -> why = "permission denied; run as its owner";
      case FileAlreadyExistsException taken ->
          why = taken.getFile() + " already exists and is never overwritten; choose another path";
      default -> {
        String said =
            cause instanceof FileSystemException system ? system.getReason() : cause.getMessage();
        why = Objects.requireNonNullElse(said, cause.getClass().getSimpleName());
      }
    }
    return new GrapheneException(
        Reason.BAD_CONFIGURATION, "cannot " + verb + " " + file + ": " + why, cause);
  }

  private interface Placement {
    void place(Path draft) throws IOException;
  }

  private static void write(Path file, Content content, boolean durable, Placement placement) {
    try {
      Path folder = folderOf(file);
      // A temporary file starts out private to its owner.
      Path draft = Files.createTempFile(folder, DRAFT, "");
      try {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          content.writeTo(Channels.newOutputStream(channel));
          if (durable) {
            channel.force(true);
          }
        }
        placement.place(draft);
      } finally {
        Files.deleteIfExists(draft);
      }
      if (durable) {
        syncEntries(folder);
      }
    } catch (IOException e) {
      throw failed("write", file, e);
    }
  }

  private static void rename(Path draft, Path file) throws IOException {
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static Path folderOf(Path file) throws IOException {
    Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
    if (Files.isDirectory(folder)) {
      return folder;
    }
    Path parent = folderOf(folder);
    if (isPosix(folder)) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
    syncEntries(parent);
    return folder;
  }

  // Syncing a file or a folder does not sync its name, which belongs to the folder above it.
  private static void syncEntries(Path folder) throws IOException {
    if (isPosix(folder)) {
      try (FileChannel entries = FileChannel.open(folder)) {
        entries.force(true);
      }
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
