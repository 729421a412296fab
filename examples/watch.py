"""A client of chunkloom's distant terrain: see docs/protocol.md and docs/lod-format.md.

    pip install -r examples/requirements.txt
    chunkloom run scenarios/tour.toml --listen 7878 --hold
    python3 examples/watch.py 127.0.0.1:7878 -300 200

It waits until it is up to date, and prints the top block of the column at X, Z.
"""

import argparse
import json
import os
import socket
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgpack
import zstandard

MAX_FRAME_BYTES = 4 << 20
SIDE = 64

Fields = dict[str, Any]
TileKey = tuple[int, int, int]


def messages(stream: BinaryIO) -> Iterator[tuple[str, Fields]]:
    """The kind and the fields of each message, until the connection ends."""
    while len(prefix := stream.read(4)) == 4:
        length = int.from_bytes(prefix, "big")
        if length > MAX_FRAME_BYTES or len(body := stream.read(length)) < length:
            return
        yield from msgpack.unpackb(body).items()


def receive(host: str, port: int, x: int, z: int) -> dict[TileKey, bytes]:
    """The tiles around a block column, still compressed."""
    hello = {
        "protocol": 1,
        "token": os.environ.get("CHUNKLOOM_TOKEN"),
        "dimension": "overworld",
        "x": x >> 4,
        "z": z >> 4,
        "detail": "tiles",
    }
    body = msgpack.packb({"hello": hello})
    tiles: dict[TileKey, bytes] = {}
    with socket.create_connection((host, port)) as server:
        server.sendall(len(body).to_bytes(4, "big") + body)
        # It never changes its dimension or detail, so no `view` makes it drop tiles.
        for kind, fields in messages(server.makefile("rb")):
            if kind == "tile":
                tiles[fields["level"], fields["x"], fields["z"]] = fields["data"]
            elif kind == "forget":
                for key in fields["tiles"]:
                    tiles.pop(tuple(key), None)
            elif kind == "up_to_date":
                return tiles
            elif kind == "close":
                sys.exit(f"the server closed the connection: {fields['reason']!r}")
    sys.exit("the connection ended early")


def varints(plane: bytes) -> Iterator[int]:
    """The numbers in a plane: seven bits to a byte, the lowest first."""
    value = shift = 0
    for byte in plane:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield value
            value = shift = 0


def surface(data: bytes) -> Iterator[tuple[int, str] | None]:
    """The height and the name of each column's top block, row by row."""
    tile = msgpack.unpackb(zstandard.decompress(data))
    planes = ("counts", "heights", "blocks", "gaps", "lengths")
    counts, heights, blocks, gaps, lengths = (varints(tile[name]) for name in planes)
    ground: list[int] = []
    level = tile["floor"]
    for column, count in enumerate(counts):
        west = [ground[-1]] if column % SIDE else []
        north = [ground[-SIDE]] if column >= SIDE else []
        known = west + north or [0]
        top = sum(known) // len(known)
        if count == 0:
            ground.append(top)
            yield None
            continue
        zigzag, block, _ = next(heights), next(blocks), next(gaps)
        top += zigzag >> 1 ^ -(zigzag & 1)
        ground.append(top)
        for _ in range(count - 1):
            block, bottom, length = next(blocks), top + 1 + next(gaps), next(lengths)
            if length > 1:
                level = bottom + length - 1
            top = bottom if length == 1 else level
        yield top, tile["block_names"][block]


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the top block of a column.")
    parser.add_argument("address", help="HOST:PORT")
    parser.add_argument("x", type=int)
    parser.add_argument("z", type=int)
    args = parser.parse_args()
    host, _, port = args.address.rpartition(":")
    tiles = receive(host or "127.0.0.1", int(port), args.x, args.z)
    # The viewer's own tile is of level 0, where a column is one block wide.
    data = tiles.get((0, args.x // SIDE, args.z // SIDE))
    top = list(surface(data))[args.z % SIDE * SIDE + args.x % SIDE] if data else None
    y, block = top or (None, None)
    print(json.dumps({"tiles": len(tiles), "y": y, "block": block}))


if __name__ == "__main__":
    main()
