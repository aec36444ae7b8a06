import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * A step of the build, which copies graphene.jar once for each service and changes the copy's main
 * class. The zip file system leaves the other entries as they are, where shading three more jars
 * would compress every one again.
 */
public final class ServiceJars {
  public static void main(String[] args) throws IOException {
    Path whole = Path.of(args[0]);
    copy(whole, "graphene-cks.jar", "io.graphene.cli.Main$KeyServer");
    copy(whole, "graphene-cfe.jar", "io.graphene.cli.Main$FrontEnd");
    copy(whole, "graphene-ci.jar", "io.graphene.cli.Main$Instance");
  }

  private static void copy(Path whole, String name, String mainClass) throws IOException {
    Path copy = Files.copy(whole, whole.resolveSibling(name), REPLACE_EXISTING);
    try (FileSystem jar = FileSystems.newFileSystem(copy)) {
      Path entry = jar.getPath(JarFile.MANIFEST_NAME);
      Manifest manifest;
      try (InputStream in = Files.newInputStream(entry)) {
        manifest = new Manifest(in);
      }
      manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, mainClass);
      try (OutputStream out = Files.newOutputStream(entry)) {
        manifest.write(out);
      }
    }
  }
}
