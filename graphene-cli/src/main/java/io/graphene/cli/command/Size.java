package io.graphene.cli.command;

/** A count of bytes given in a flag, such as {@code 100} or {@code 16MiB}. It is at most 1 GiB. */
public record Size(int bytes) {}
