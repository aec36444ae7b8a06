package io.graphene.simulation;

import io.graphene.simulation.Report.Check;
import java.util.List;

/** A defence in the main code, the edits that remove it, and the check that must then fail. */
enum Guard {
  ONLY_IDEMPOTENT_CALLS_ARE_RESENT(
      Check.AT_MOST_ONCE,
      new Edit("engine/ClientEngine.java", "call.request.isIdempotent() &&", "")),
  A_RECON_SAYS_WHICH_CALLS_RAN(
      Check.AT_MOST_ONCE,
      new Edit("session/SessionTable.java", "lastRun = session.lastRun();", "lastRun = 0;")),
  A_RECON_STOPS_THE_OLDER_CONNECTION(
      Check.AT_MOST_ONCE,
      new Edit("session/InstanceSession.java", "if (!from.equals(holder))", "if (false)")),
  CLEARTEXT_LICENSES_NO_RESEND(
      Check.AT_MOST_ONCE,
      new Edit(
          "engine/ClientEngine.java",
          "doubted.forEach(call -> ledger.failUnknown(call, why.getMessage(), why));",
          "doubted.forEach(this::resend);")),
  THE_DEADLINE_TRAVELS_WITH_THE_CALL(
      Check.AT_MOST_ONCE,
      new Edit("engine/ClientCalls.java", "session.ageAt(call.deadline)", "Integer.MAX_VALUE")),
  EACH_RECORD_HAS_ITS_OWN_NONCE(
      Check.FRESH_NONCES,
      new Edit("session/RecordCipher.java", ".seal(counter,", ".seal(counter / 2,"),
      new Edit("session/RecordCipher.java", ".open(number,", ".open(number / 2,")),
  EACH_DIRECTION_HAS_ITS_OWN_KEY(
      Check.FRESH_NONCES,
      new Edit("session/Step.java", "output.part(KEY, KEY)", "output.part(0, KEY)")),
  EACH_ANSWER_TO_A_PUB_HAS_A_FRESH_KEY(
      Check.FRESH_NONCES,
      new Edit(
          "handshake/Responder.java",
          "FreshKeys.x25519()",
          "X25519Key.of(new Secret(new byte[32]))")),
  TAGS_ARE_CHECKED(
      Check.AUTHENTIC,
      // Counter mode, without GCM's tag.
      new Edit(
          "crypto/Aead.java",
          "return run(false, nonce, associated, ciphertext, out, 0);",
          """
          var plain = javax.crypto.Cipher.getInstance("AES/CTR/NoPadding");
          plain.init(
              javax.crypto.Cipher.DECRYPT_MODE,
              new javax.crypto.spec.SecretKeySpec(key.expose(), "AES"),
              new javax.crypto.spec.IvParameterSpec(
                  java.nio.ByteBuffer.allocate(16).putLong(4, nonce).putInt(12, 2).array()));
          return new Slice(out, 0, plain.doFinal(
              ciphertext.array(), ciphertext.offset(), ciphertext.length() - TAG, out, 0));
          """)),
  ROOT_SIGNATURES_ARE_CHECKED(
      Check.AUTHENTIC,
      new Edit(
          "handshake/SignedDelegation.java",
          "!Signatures.verify(record.keys(), signedPart(), signatures)",
          "false")),
  A_DATAGRAM_IS_TAKEN_ONCE(
      Check.AUTHENTIC, new Edit("datagram/Exchange.java", "acks.isReplay(number)", "false")),
  A_CUT_IS_NOT_AN_END(
      Check.AUTHENTIC, new Edit("mux/Streams.java", "stream.close(why)", "stream.close(null)")),
  THE_CLIENT_WATCHES_DEADLINES(
      Check.ENDS,
      new Edit("engine/ClientEngine.java", "ledger.overdue(now).forEach(this::expire);", "")),
  THE_INSTANCE_NOTICES_SILENCE(
      Check.ENDS,
      new Edit(
          "engine/InstanceEstablished.java",
          "now - connection.heardAt() > Limits.CLIENT_SILENCE",
          "false"));

  final Check check;

  @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
  final List<Edit> removal;

  Guard(Check check, Edit... removal) {
    this.check = check;
    this.removal = List.of(removal);
  }
}
