"""A second implementation of Graphene's client, written from docs/protocol.md.

It exists to show that the page is enough, and shares nothing with the Java library. It speaks the
default suite over TCP with pinned keys, one signed call at a time. It is not for production: it
neither erases keys nor renews sessions, and it checks Ed25519 by OpenSSL's rules, not the page's.
"""
