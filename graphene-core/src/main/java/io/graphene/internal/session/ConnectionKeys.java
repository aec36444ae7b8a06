package io.graphene.internal.session;

/** The full keys of one connection. */
public record ConnectionKeys(RecordCipher fromClient, RecordCipher fromInstance)
    implements AutoCloseable {
  @Override
  public void close() {
    fromClient.close();
    fromInstance.close();
  }
}
