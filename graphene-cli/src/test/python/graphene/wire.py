"""The sections "Notation" and "Messages"."""

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum


class ProtocolError(Exception):
    """The peer, or a receipt, broke a rule."""


class RefusedError(Exception):
    """The instance said no, with one of the page's reasons."""

    def __init__(self, reason: int, why: str = "") -> None:
        super().__init__(f"reason {reason}: {why}")
        self.reason = reason


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise ProtocolError(problem)


class Message(IntEnum):
    PUB = 0xC1
    ACK = 0xC2
    RECON = 0xC3
    REQ = 0xC4
    RES = 0xC5
    EXP = 0xC6
    ERR = 0xC7

    def header(self, length: int) -> bytes:
        return bytes([self]) + length.to_bytes(3)

    def of(self, body: bytes) -> bytes:
        return self.header(len(body)) + body


def flag(value: bool) -> bytes:
    return bytes([value])


def number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def sized(value: bytes) -> bytes:
    """The page's `bytes`."""
    return number(len(value)) + value


def text(value: str) -> bytes:
    return sized(value.encode())


def sized_list(values: Iterable[bytes]) -> bytes:
    """The page's `list<bytes>`."""
    items = [sized(value) for value in values]
    return number(len(items)) + b"".join(items)


def headers(values: Mapping[str, str]) -> bytes:
    return number(len(values)) + b"".join(text(k) + text(v) for k, v in sorted(values.items()))


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def raw(self, count: int) -> bytes:
        require(count <= len(self._data) - self._at, "a field is cut short")
        self._at += count
        return self._data[self._at - count : self._at]

    def u8(self) -> int:
        return self.raw(1)[0]

    def flag(self) -> bool:
        value = self.u8()
        require(value <= 1, "a flag is neither 0 nor 1")
        return value == 1

    def number(self) -> int:
        value = 0
        for place in range(8):
            byte = self.u8()
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                require(byte != 0 or place == 0, "a number is not in its shortest form")
                return value
        raise ProtocolError("a number is longer than 8 bytes")

    def sized(self) -> bytes:
        return self.raw(self.number())

    def text(self) -> str:
        try:
            return self.sized().decode()
        except UnicodeDecodeError as e:
            raise ProtocolError("a text is not UTF-8") from e

    def sized_list(self) -> list[bytes]:
        return [self.sized() for _ in range(self.number())]

    def headers(self) -> dict[str, str]:
        pairs = [(self.text(), self.text()) for _ in range(self.number())]
        require(pairs == sorted(dict(pairs).items()), "header names do not ascend")
        return dict(pairs)

    def refusal(self) -> RefusedError:
        return RefusedError(self.u8(), self.text())

    def has_more(self) -> bool:
        return self._at < len(self._data)

    def end(self) -> None:
        require(not self.has_more(), "bytes are left over")


def parse[T](data: bytes, read: Callable[[Reader], T]) -> T:
    reader = Reader(data)
    value = read(reader)
    reader.end()
    return value
