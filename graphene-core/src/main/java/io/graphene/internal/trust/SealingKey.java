package io.graphene.internal.trust;

/** The public half of a name's sealing key, which hides callers on their way to its members. */
public record SealingKey(String name, long epoch, byte[] publicValue) {}
