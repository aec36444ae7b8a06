package io.graphene.cli.keys;

import static java.util.Objects.requireNonNull;

import io.graphene.Suite;
import io.graphene.cks.ServerFolder;
import io.graphene.cli.command.Action;
import io.graphene.internal.netty.Address;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The operator's commands, which work on the key server's own folder. */
@Command(
    name = "cks",
    description = "Sets up, runs and looks after the central key server.",
    subcommands = {
      CksCommand.Init.class,
      CksRunCommand.class,
      CksCommand.BackUp.class,
      CksCommand.Restore.class,
      CksCommand.Rotate.class,
      CksCommand.Recover.class,
      CksCommand.AddAdmin.class
    })
public final class CksCommand {
  private static final String DATABASE =
      "jdbc:postgresql://HOST/DB?user=USER&password=PASSWORD, an empty database that replicas can"
          + " share. Default: SQLite in the folder.";
  private static final String REPLAY =
      "peers keep the revocations that it lost; to restore those for new peers too, run `graphene"
          + " keys revoke --known-to PEER_FOLDER`";

  /** A command with {@code --dir}. */
  abstract static class InFolder extends Action {
    @Option(
        names = "--dir",
        paramLabel = "D",
        required = true,
        description = "The key server's folder.")
    private @Nullable Path dir;

    final ServerFolder folder() {
      return new ServerFolder(requireNonNull(dir));
    }
  }

  @Command(
      name = "init",
      description = "Makes a key server, with D/admin (an identity) and D/trust.json.")
  static final class Init extends InFolder {
    @Option(
        names = "--address",
        paramLabel = "HOST:PORT",
        required = true,
        split = ",",
        description =
            "Where peers will reach it. Repeat it for replicas. Port 0 is picked by the first run.")
    private List<Address> addresses = new ArrayList<>();

    @Option(names = "--database", paramLabel = "JDBC_URL", description = DATABASE)
    private @Nullable String database;

    @Option(
        names = "--suite",
        paramLabel = "SUITE",
        description = "Decides the root keys. Default: default.")
    private Suite suite = Suite.DEFAULT;

    @Override
    protected void run() {
      folder().init(addresses, database, suite);
      say(
          "made a key server; its admin is "
              + folder().adminFolder()
              + ", and its trust anchor "
              + folder().trustFile());
      say("start it with: graphene cks run --dir " + folder().path());
    }
  }

  @Command(
      name = "backup",
      description = "Copies the whole key server to a new file, while it runs.")
  static final class BackUp extends InFolder {
    @Parameters(paramLabel = "FILE", description = "The file to make.")
    private @Nullable Path file;

    @Option(
        names = "--without-master-key",
        description = "Leaves out D/master.key, so that the file gives away no private key.")
    private boolean withoutMasterKey;

    @Override
    protected void run() {
      folder().backUp(requireNonNull(file), !withoutMasterKey);
      say(
          "wrote "
              + file
              + (withoutMasterKey
                  ? "; restoring it needs master.key too"
                  : "; it holds the master key, so guard it like the key server itself"));
    }
  }

  @Command(
      name = "restore",
      description = "Makes a key server from a backup, in an empty folder and database.")
  static final class Restore extends InFolder {
    @Parameters(paramLabel = "FILE", description = "The backup.")
    private @Nullable Path file;

    @Option(names = "--database", paramLabel = "JDBC_URL", description = DATABASE)
    private @Nullable String database;

    @Option(
        names = "--master-key",
        paramLabel = "FILE",
        description = "For a backup made without it.")
    private @Nullable Path masterKey;

    @Override
    protected void run() {
      folder().restore(requireNonNull(file), database, masterKey);
      say("restored the key server, with a new admin in " + folder().adminFolder());
      say(REPLAY);
    }
  }

  @Command(
      name = "rotate",
      description = "Replaces the key server's root. Nothing needs a restart.")
  static final class Rotate extends InFolder {
    @Override
    protected void run() {
      say("root " + folder().rotateRoot() + " is in use");
      say(
          "make a new backup now, since peers will refuse an older root, and give "
              + folder().trustFile()
              + " to those who verify receipts");
    }
  }

  @Command(
      name = "recover",
      description = "Makes peers accept a database that was rolled back without 'cks restore'.")
  static final class Recover extends InFolder {
    @Override
    protected void run() {
      folder().recover();
      say("peers will follow the key server again");
      say(REPLAY);
    }
  }

  @Command(
      name = "add-admin",
      description = "Makes another admin identity, such as after losing the first.")
  static final class AddAdmin extends InFolder {
    @Parameters(paramLabel = "DIR", description = "The folder for the new identity.")
    private @Nullable Path identity;

    @Override
    protected void run() {
      say(
          "made admin key "
              + folder().addAdmin(requireNonNull(identity)).keyId()
              + " in "
              + identity);
    }
  }
}
