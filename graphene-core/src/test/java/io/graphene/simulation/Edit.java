package io.graphene.simulation;

/**
 * A change to the text of the main code.
 *
 * @param place a file or folder under {@code io/graphene/internal}, where the text must occur
 */
record Edit(String place, String text, String replacement) {}
