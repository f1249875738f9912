"""Unpacks a compressed body: all of it, or not at all."""

import gzip
import io
import zlib

_UNSUPPORTED = ("br", "zstd", "compress", "dcb", "dcz")


def decompress(body: bytes, content_encoding: str, max_bytes: int) -> bytes:
    """Undo a `Content-Encoding`, or raise `ValueError` with the reason.

    Unpacking stops just past `max_bytes`. httpx can do neither that nor tell a stream that was
    cut off from a whole one. As in browsers, a name that is no compression (`utf-8`) is ignored.
    """
    for name in reversed(content_encoding.lower().replace(",", " ").split()):
        if not 0 < len(body) <= max_bytes:
            break
        if name in _UNSUPPORTED:
            raise ValueError(f"it is compressed with {name}, and only gzip was asked for")
        try:
            if name in ("gzip", "x-gzip"):
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(max_bytes + 1)
            elif name == "deflate":
                body = _inflate(body, max_bytes)
        except EOFError:
            raise ValueError("its compressed body is cut off before the end") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"its compression is damaged ({error})") from None
    return body


def _inflate(body: bytes, max_bytes: int) -> bytes:
    """Unpack `deflate`, which servers send both with and without its zlib header."""
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    unpacked = stream.decompress(body, max_bytes + 1)
    if len(unpacked) <= max_bytes and not stream.eof:
        raise EOFError
    if stream.unused_data:
        raise zlib.error("more data follows the end of the stream")
    return unpacked
