package io.graphene.internal.mux;

import static java.util.Objects.requireNonNull;

import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.MessageType;
import io.graphene.internal.wire.Reader;
import io.graphene.internal.wire.Slice;
import org.jspecify.annotations.Nullable;

/** The record layer of a byte stream, where each group is one record and numbers are implicit. */
final class OrderedRecords implements Records {
  private final Link link;
  private final MessageType sends;
  private Outbox.@Nullable Keys sealing;
  private @Nullable RecordCipher opener;
  private @Nullable RecordCipher earlyOpener;

  OrderedRecords(Link link, MessageType sends) {
    this.link = link;
    this.sends = sends;
  }

  @Override
  public void sealWith(Outbox.Keys keys) {
    if (sealing != null) {
      sealing.cipher().close();
    }
    sealing = keys;
  }

  @Override
  public void openWith(RecordCipher cipher) {
    if (opener != null) {
      opener.close();
      closeEarlyKey();
    }
    opener = cipher;
  }

  @Override
  public void openEarlyWith(RecordCipher cipher) {
    earlyOpener = cipher;
  }

  @Override
  public Slice open(Message.Sealed record) {
    RecordCipher cipher = record.early() ? earlyOpener : opener;
    if (cipher == null) {
      throw Reader.malformed("an early record is out of place");
    }
    Slice frames = cipher.openRecord(record);
    if (!record.early()) {
      closeEarlyKey();
    }
    return frames;
  }

  @Override
  public void send(Slice frames) {
    Outbox.Keys keys = requireNonNull(sealing);
    link.send(keys.cipher().sealRecord(sends, keys.early(), frames));
  }

  @Override
  public void finish() {
    if (sealing != null) {
      sealing.cipher().close();
    }
    if (opener != null) {
      opener.close();
    }
    closeEarlyKey();
  }

  private void closeEarlyKey() {
    if (earlyOpener != null) {
      earlyOpener.close();
      earlyOpener = null;
    }
  }
}
