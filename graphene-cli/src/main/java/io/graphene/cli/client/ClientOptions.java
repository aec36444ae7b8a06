package io.graphene.cli.client;

import io.graphene.Suite;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.MemberOptions;
import io.graphene.cli.command.Size;
import io.graphene.client.GrapheneClient;
import io.graphene.client.internal.Target;
import io.graphene.internal.engine.Limits;
import io.graphene.internal.log.Text;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that makes a client, and the one place where they are applied. */
public final class ClientOptions {
  /** The help for a command's {@code TARGET}. */
  public static final String TARGET = "NAME@HOST:PORT, with any further addresses after commas.";

  /** The help for the values of {@code --suite}. */
  public static final String SUITES = "default, paper, diverse-2 to diverse-4, or a custom suite";

  @Mixin private MemberOptions member = new MemberOptions();

  @Option(
      names = "--suite",
      paramLabel = "SUITE",
      description = "One that the instance accepts: " + SUITES + ". Default: default.")
  private @Nullable Suite suite;

  @Option(
      names = "--unsigned",
      description = "Turns signatures and receipts off, which the instance must permit.")
  private boolean unsigned;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The deadline of each call, or for opening a stream. Default: 30s.")
  private @Nullable Duration timeout;

  @Option(
      names = "--max-body",
      paramLabel = "SIZE",
      description = "The largest request or response. Default: 16MiB.")
  private Size maxBody = new Size(Limits.DEFAULT_MAX_BODY);

  @Option(names = "--udp", description = "Uses UDP, for which the instance must listen.")
  private boolean udp;

  /** Returns a builder with every flag applied. */
  public GrapheneClient.Builder builder(Target target) {
    GrapheneClient.Builder builder =
        GrapheneClient.builder(member.identity())
            .target(target.toString())
            .maxBodyBytes(maxBody.bytes());
    member.pins().ifPresent(builder::pinnedKeys);
    if (suite != null) {
      builder.suite(suite);
    }
    if (udp) {
      builder.udp();
    }
    if (unsigned) {
      builder.unsigned();
    }
    if (timeout != null) {
      builder.timeout(timeout);
    }
    return builder;
  }

  /** Reads a request's body, which is called {@code name} if it turns out too large. */
  public byte[] readBody(InputStream in, Object name) throws IOException {
    byte[] body = in.readNBytes(maxBody.bytes() + 1);
    checkBodySize(body.length, name);
    return body;
  }

  /** Refuses a body that is past {@code --max-body}. */
  public void checkBodySize(long bytes, Object name) {
    if (bytes > maxBody.bytes()) {
      throw new Failure(
          "%s is past the limit of %s; raise --max-body at both ends"
              .formatted(name, Text.size(maxBody.bytes())));
    }
  }

  MemberOptions member() {
    return member;
  }

  boolean isUdp() {
    return udp;
  }

  boolean isUnsigned() {
    return unsigned;
  }

  int maxBody() {
    return maxBody.bytes();
  }
}
