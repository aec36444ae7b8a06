package io.graphene.internal.handshake;

import io.graphene.internal.crypto.SuiteSpec;

/**
 * What a client asks for.
 *
 * @param name the service that it means to reach
 * @param signed whether calls are signed
 */
public record Proposal(String name, SuiteSpec suite, boolean signed) {}
