package io.graphene.cli.fanout;

import io.graphene.cfe.internal.pool.InstancesFile;
import io.graphene.cli.client.ClientOptions;
import io.graphene.cli.client.RequestOptions;
import io.graphene.cli.command.Action;
import io.graphene.cli.command.Failure;
import io.graphene.cli.command.ReportOption;
import io.graphene.client.FanOut;
import io.graphene.client.internal.Target;
import io.graphene.internal.log.Text;
import io.graphene.internal.netty.Address;
import io.graphene.internal.trust.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code graphene fan-out}. */
@Command(
    name = "fan-out",
    description = "Keys many instances with one PUB, sends each a file, and saves the responses.")
public final class FanOutCommand extends Action {
  @Parameters(index = "0", paramLabel = "NAME", description = "The name that all instances serve.")
  private String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description = "One file for all, or one for each instance in order. Default: standard input.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--instance",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "An instance. Repeatable.")
  private List<Address> listed = new ArrayList<>();

  @Option(
      names = "--instances-file",
      paramLabel = "FILE",
      description = "A file with one HOST:PORT a line. They come after those of --instance.")
  private @Nullable Path instancesFile;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "A new or empty folder, for the responses and their receipts.")
  private @Nullable Path out;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "The most tasks in flight. Default: what fits in memory, up to 256.")
  private @Nullable Integer concurrency;

  @Option(
      names = "--step-timeout",
      paramLabel = "TIME",
      description = "The deadline of the whole run. Default: only --timeout, for each task.")
  private @Nullable Duration stepTimeout;

  @Mixin private RequestOptions requests = new RequestOptions();
  @Mixin private ClientOptions client = new ClientOptions();
  @Mixin private ReportOption report = new ReportOption();

  @Override
  protected void run() throws IOException {
    // All that can be refused is refused before the first task, which may not be repeatable.
    Path folder = required(out, "--out");
    Target target = target();
    requests.check();
    Results results;
    try (FanOut fanOut = builder(target).build()) {
      Inputs inputs = new Inputs(files, target.addresses().size(), terminal(), client);
      results = new Results(folder, inputs);
      // Closing ends the step with an outcome for every instance, so the report is still whole.
      Runnable stop = fanOut::close;
      terminal().signals().onStop(stop);
      try (ProgressBar bar = new ProgressBar(terminal(), inputs.count())) {
        fanOut.stream(
            index -> requests.request(inputs.read(index)),
            outcome -> {
              bar.advance(results.take(outcome));
              if (results.cannotSave()) {
                stop.run();
              }
            });
      }
    }
    Results.Report all = results.report();
    report.print(all, all::text);
    if (all.failed() > 0) {
      throw new Failure(
          "%s of %s tasks failed; the report has each cause, and says which may have run"
              .formatted(all.failed(), all.results().size()));
    }
  }

  private FanOut.Builder builder(Target target) {
    FanOut.Builder builder = FanOut.builder(client.builder(target));
    if (concurrency != null) {
      builder.concurrency(concurrency);
    }
    return stepTimeout == null ? builder : builder.stepTimeout(stepTimeout);
  }

  private Target target() {
    if (name.contains("@")) {
      throw badUsage(Text.quoted(name) + " is not a name; give the addresses with --instance");
    }
    List<Address> instances = new ArrayList<>(listed);
    if (instancesFile != null) {
      instances.addAll(InstancesFile.readOnce(instancesFile));
    }
    if (instances.isEmpty()) {
      throw badUsage("there is no instance; give --instance or --instances-file");
    }
    Set<Address> seen = new HashSet<>();
    for (Address instance : instances) {
      if (!seen.add(instance)) {
        throw badUsage(instance + " is listed twice, and would get two tasks; list it once");
      }
    }
    return new Target(Names.parse(name), instances);
  }
}
