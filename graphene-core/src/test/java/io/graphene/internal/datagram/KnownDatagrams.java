package io.graphene.internal.datagram;

import io.graphene.internal.mux.Outbox;
import io.graphene.internal.session.ClientSession;
import io.graphene.internal.session.RecordCipher;
import io.graphene.internal.wire.Message;
import io.graphene.internal.wire.Writer;

/** Makes a client's datagrams for the known answers, which live outside this package. */
public final class KnownDatagrams {
  private final ClientSession session;
  private final long id;
  private final RecordKeys keys;

  public KnownDatagrams(ClientSession session, long id) {
    this.session = session;
    this.id = id;
    this.keys = new RecordKeys(id);
  }

  /** Returns a RECON with a PROBE under the early key. */
  public byte[] opening(Message.Recon recon, RecordCipher earlyKey) {
    keys.sealWith(new Outbox.Keys(session, earlyKey, true));
    return probe(Packet.Fragment.of(recon));
  }

  /** Returns a PROBE under the full keys. */
  public byte[] confirming(RecordCipher clientKey) {
    keys.sealWith(new Outbox.Keys(session, clientKey, false));
    return probe(null);
  }

  private byte[] probe(Packet.Fragment fragment) {
    Packet.Sealed record =
        new Packet.Sealed(keys.next(), keys.seal(Item.PROBE.write(new Writer()).view()));
    long route = session.agreement().terms().route();
    return new Packet(route, id, null, fragment, null, record).encode().copy();
  }
}
