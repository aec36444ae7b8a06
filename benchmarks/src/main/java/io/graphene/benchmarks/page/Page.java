package io.graphene.benchmarks.page;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A marked section of a Markdown page: the lines between its begin and end comments. */
public record Page(Path file, String section) {
  /** Returns the checkout that the launcher ran from. */
  public static Path root() {
    return Path.of(System.getProperty("graphene.root", "."));
  }

  /** Returns a section of docs/benchmarks.md, and fails now if there is none. */
  public static Page docs(String section) throws IOException {
    Page page = new Page(root().resolve("docs/benchmarks.md"), section);
    var _ = page.with("");
    return page;
  }

  /** Returns the folder for the page's charts and saved results. */
  public Path folder() {
    return file.resolveSibling("benchmarks");
  }

  /** Replaces the section's text. */
  public void replace(String markdown) throws IOException {
    if (markdown.isBlank()) {
      throw new IOException("there is no text for the section " + section);
    }
    Files.writeString(file, with(markdown));
  }

  private String with(String markdown) throws IOException {
    String page = Files.readString(file);
    String begin = "<!-- begin " + section + " -->";
    int from = page.indexOf(begin);
    int to = page.indexOf("<!-- end " + section + " -->", from);
    if (from < 0 || to < 0) {
      throw new IOException(file + " has no section marked " + begin);
    }
    return page.substring(0, from)
        + begin
        + "\n\n"
        + markdown.strip()
        + "\n\n"
        + page.substring(to);
  }
}
