"""First inputs for each fuzz target. The comment atop its C file gives the layout."""

import struct

OPTIONS = [
    b'Port "mlx5_0:1"\nPort /^(mlx5|0x)[0-9a-f_]{1,16}:[[:digit:]]+$/\nIgnoreSelected yes\n',
    b"\xef\xbb\xbf# comment\r\nsource = pma\r\nFabric all # all\r\nFabricPort mlx5_0:1\r\n",
    b"Shard 2\nShards 0x3\nMaxInFlight 8\nMaxInFlightPerNode 1\nPKey 0x8001\nServiceLevel 3\n",
    b"DiscoveryInterval 1e2\nErrorRateThreshold 0.5\nErrorRateWindow 60\nResetGap .5\n",
    b'SysfsRoot \'/a b\'\nStateDir "/a\\"b"\nAutoClear local\nMKeyFile 0x12\nNodeNameMap 1 a\n',
    b"AllowReset fabric\nInterval 0.25\n",
    b"PluginName infiniband\nSeries state\nRemoteSeries none\n",
]

MKEY = [b"0x0123456789abcdef\n", b"# key\r\n18446744073709551615 # decimal\r\n"]

NODE_NAMES = [
    b'# map\n0x0002c90300a1b2c0 "leaf 1" # rack 4\n0x2a again\n017 ""\n',
    f'9 "{"é" * 40}"\r\n10\tplain\r\n'.encode(),
]

SYSFS = [
    b"18446744073709551615\n",
    b"18446744073709551616\n",
    b"0x2651e848\n",
    b"4: ACTIVE\n",
    b"0002:c903:00a1:b2c0\n",
    b"fe80:0000:0000:0000:0002:c903:00a1:b2c1\n",
    b":".join([b"80"] * 20) + b"\n",
    b"2.5 Gb/sec (1X SDR)\n",
    b"datagram\n",
    b"InfiniBand\n",
    "nœud \u202e\U0001f5a5\n".encode(),
]


def _attribute(kind: int, payload: bytes) -> bytes:
    return struct.pack("=HH", 4 + len(payload), kind) + payload + bytes(-len(payload) % 4)


# From <rdma/rdma_netlink.h>.
DEV_INDEX, DEV_NAME, NODE_GUID = 1, 2, 6
HWCOUNTERS, ENTRY, ENTRY_NAME, ENTRY_VALUE = range(80, 84)


def _counters(*names: bytes) -> bytes:
    value = _attribute(ENTRY_VALUE, bytes(8))
    entries = [_attribute(ENTRY, _attribute(ENTRY_NAME, name + b"\0") + value) for name in names]
    return _attribute(HWCOUNTERS, b"".join(entries))


_DEVICE = _attribute(DEV_NAME, b"mlx5_0\0")
NETLINK = [
    _DEVICE + _attribute(DEV_INDEX, bytes(4)) + _attribute(NODE_GUID, struct.pack("=Q", 1)),
    _DEVICE + _counters(b"out_of_buffer", b"a b", b"a/b", b"a_b", b""),
    _DEVICE + _counters(b"x" * 50, b"x" * 51),
]


def _blob(*words: int) -> bytes:
    return struct.pack(f">H{len(words)}Q", 8 * len(words), *words)


_SYMBOL_ERRORS, _XMIT_OCTETS = 1 << 0, 1 << 12
_BOTH, _WIDE = _SYMBOL_ERRORS | _XMIT_OCTETS, _XMIT_OCTETS
_TRACK = [_BOTH, _WIDE, 0, 0, 4, 1, 7, 900]
_ACCOUNT = [0, _BOTH, 0, 0, 7, 3600, 7, 3600, *_TRACK]
_SAMPLES = b"".join(_blob(_BOTH, _WIDE, 0, 4, 1, n, 100 * n) for n in (9, 9, 10, 11, 2, 0))
LEDGER = [
    b"\x06" + _blob(*_ACCOUNT, 0) + _SAMPLES,
    b"\x01" + _blob(*_ACCOUNT, 1, *_TRACK, 0, 1, 1, 1, 1) + _SAMPLES,
    b"\x01" + _blob() + _blob(*range(13)),
]


def _number(place: int, kind: int, value: int) -> bytes:
    return struct.pack(">4BI", place, 0, 0, kind, value)


def _text(place: int, text: bytes) -> bytes:
    return bytes([place, 0, 0, 0, len(text)]) + text


# The writable objects end the walk. These try each, so as not to depend on their order.
_WRITABLE = range(20)
INTEGER, UNSIGNED = 1, 2
OID = [b"\2" + _number(place, kind, 2) for place in _WRITABLE for kind in (INTEGER, UNSIGNED)]
OID += [
    b"\1" + _text(place + 1, target) + request
    for place in _WRITABLE
    for target in (b"*", b"", b"mlx5_0", b"0x0002c90300a1b2c0")
    for request in (_number(place, INTEGER, 2), _text(place, b"\x80"))
]
OID += [bytes([1, 60, 2, 3, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 1, 1])]


def _edit(query: int, skip: int, at: int, data: bytes, times: int = 1) -> bytes:
    return struct.pack("5B8s", query, skip, times, at, len(data), data)


NODE_INFO, DESCRIPTION, SWITCH_INFO, PORT_INFO, CONFIRMATION, CLASS, NARROW, EXTENDED = range(8)
STATUS, DATA = 4, 64
MAD = [bytes([profile, profile % 3]) for profile in range(5)] + [
    b"\0\0" + _edit(NODE_INFO, 1, DATA + 3, b"\xfe"),
    b"\0\0" + _edit(DESCRIPTION, 0, DATA, b"\x1b[2J\n\xff", times=0),
    b"\0\0" + _edit(SWITCH_INFO, 0, DATA + 16, b"\x08"),
    b"\0\0" + _edit(PORT_INFO, 0, DATA + 16, b"\0\2", times=0),
    b"\0\1" + _edit(CONFIRMATION, 3, DATA + 12, b"\1", times=0),
    b"\0\2" + _edit(CLASS, 1, STATUS, b"\0\2"),
    b"\4\0" + _edit(NARROW, 20, DATA + 4, b"\xff\xff", times=9),
    b"\0\0" + _edit(EXTENDED, 20, DATA + 9, b"\x7f", times=9),
    b"\2\0" + b"".join(_edit(query, 1, STATUS, b"\0\1") for query in range(8)),
]


def _read(kind: int, mode: int, offset: int, value: int, rise: int = 0) -> bytes:
    """Of a 4X EDR link, 10 s after the last."""
    return struct.pack(">7BIHBI", kind, 3, 6, 10, rise, rise, rise, 1, mode, offset, value)


RCV_DETAILS, XMIT_DETAILS, FEC = range(3)
_RISE_FILL_CLEAR = (5, 9, 2**32 - 1, 0, 3)
DETAILS = [
    b"".join(_read(kind, mode, offset, value, rise=9) for value in _RISE_FILL_CLEAR)
    for kind, mode, offset in [
        (RCV_DETAILS, 0, 4),
        (XMIT_DETAILS, 0, 8),
        (FEC, 0, 20),
        (FEC, 1, 92),
        (FEC, 2, 44),
        (FEC, 4, 144),
    ]
]

# A snapshot, and then each type of request, all undamaged.
CONTROL = [b"\0", *(bytes([2 * kind + 1, 0, 47]) for kind in range(9))]
