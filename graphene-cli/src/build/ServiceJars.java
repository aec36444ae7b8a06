import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A step of the build, which makes two jars for each service from graphene.jar. One stands alone,
 * and is a copy with another main class. The zip file system leaves its other entries as they are,
 * where shading three more jars would compress every one again. The other, for the distribution,
 * holds only a manifest that points at graphene.jar.
 */
public final class ServiceJars {
  private static final Map<String, String> MAIN_CLASSES =
      Map.of(
          "graphene-cks.jar", "io.graphene.cli.Main$KeyServer",
          "graphene-cfe.jar", "io.graphene.cli.Main$FrontEnd",
          "graphene-ci.jar", "io.graphene.cli.Main$Instance");

  /** Takes graphene.jar, and the folder for the thin jars. */
  public static void main(String[] args) throws IOException {
    Path whole = Path.of(args[0]);
    Path thin = Files.createDirectories(Path.of(args[1]));
    for (String name : MAIN_CLASSES.keySet()) {
      Manifest manifest;
      FileTime time;
      try (JarFile jar = new JarFile(whole.toFile())) {
        manifest = jar.getManifest();
        time = jar.getEntry(JarFile.MANIFEST_NAME).getLastModifiedTime();
      }
      Attributes attributes = manifest.getMainAttributes();
      attributes.put(Attributes.Name.MAIN_CLASS, MAIN_CLASSES.get(name));
      replace(Files.copy(whole, whole.resolveSibling(name), REPLACE_EXISTING), manifest, time);

      attributes.put(Attributes.Name.CLASS_PATH, whole.getFileName().toString());
      try (var jar = new ZipOutputStream(Files.newOutputStream(thin.resolve(name)))) {
        ZipEntry entry = new ZipEntry(JarFile.MANIFEST_NAME);
        entry.setTime(time.toMillis());
        jar.putNextEntry(entry);
        manifest.write(jar);
      }
    }
  }

  private static void replace(Path file, Manifest manifest, FileTime time) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(file)) {
      Path entry = jar.getPath(JarFile.MANIFEST_NAME);
      try (OutputStream out = Files.newOutputStream(entry)) {
        manifest.write(out);
      }
      // Two builds of one commit must give the same bytes.
      Files.getFileAttributeView(entry, BasicFileAttributeView.class).setTimes(time, time, time);
    }
  }
}
