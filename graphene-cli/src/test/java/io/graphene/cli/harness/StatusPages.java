package io.graphene.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Reads the pages of a service that was started with {@code --status}. */
public record StatusPages(Running service) {
  /** Returns a page's HTTP status. */
  public int code(String path) throws IOException {
    HttpURLConnection page = open(path);
    try {
      return page.getResponseCode();
    } finally {
      page.disconnect();
    }
  }

  /** Returns the page of metrics. */
  public String metrics() throws IOException {
    try (InputStream in = open("/metrics").getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Returns the value of a series, such as {@code graphene_calls_total{result="ok"}}, or NaN. */
  public double metric(String series) throws IOException {
    return metrics()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElse(Double.NaN);
  }

  /** Returns the sum of the series in a page that start with a name and hold a label's text. */
  public static double sum(String metrics, String name, String label) {
    return metrics
        .lines()
        .filter(line -> line.startsWith(name) && line.contains(label))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Double::sum)
        .orElseThrow(() -> new AssertionError("the metrics lack " + name + " " + label));
  }

  private HttpURLConnection open(String path) throws IOException {
    URI page = URI.create("http://" + service.statusAddress() + path);
    HttpURLConnection connection = (HttpURLConnection) page.toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(60_000);
    return connection;
  }
}
