"""Fabrics for ibsim. Programs attach to "host1" unless told otherwise."""

from dataclasses import dataclass, field

# Locally administered, so that they are no vendor's.
FIRST_HOST_GUID = 0x0200000000100000
FIRST_SWITCH_GUID = 0x0200000000800000

# Vendor and device IDs.
SWITCH_IB_2 = (0x02C9, 0xCF08)
QUANTUM = (0x02C9, 0xD2F0)


@dataclass
class Link:
    peer: str
    peer_port: int
    rate: str


@dataclass
class Node:
    name: str
    is_switch: bool
    ports: int
    guid: int
    description: str
    enhanced_port0: bool = False
    device: tuple[int, int] = (0, 0)
    links: dict[int, Link] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The product's name for it as a remote node."""
        return f"0x{self.guid:016x}"

    def text(self) -> str:
        port0 = "enhanced" if self.enhanced_port0 else "base"
        kind, guid_key = ("Switch", "switchguid") if self.is_switch else ("Ca", "caguid")
        lines = [
            f"vendid={self.device[0]:#x}",
            f"devid={self.device[1]:#x}",
            f"{guid_key}={self.guid:#x}",
            f'{kind} {self.ports} "{self.name}" # "{self.description}" {port0} port 0',
        ]
        for port, link in sorted(self.links.items()):
            lines.append(f'[{port}] "{link.peer}"[{link.peer_port}] # lid 0 {link.rate}')
        return "\n".join(lines) + "\n\n"


class Topology:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}

    def _add(self, name: str, is_switch: bool, ports: int, description: str | None) -> Node:
        # A host's ports take the GUIDs that follow its own.
        guid = (FIRST_SWITCH_GUID if is_switch else FIRST_HOST_GUID) + 16 * len(self.nodes)
        self.nodes[name] = Node(name, is_switch, ports, guid, description or name)
        return self.nodes[name]

    def host(self, name: str, ports: int = 1, description: str | None = None) -> Node:
        return self._add(name, False, ports, description)

    def switch(self, name: str, ports: int, description: str | None = None) -> Node:
        return self._add(name, True, ports, description)

    def link(self, name: str, port: int, peer: str, peer_port: int, rate: str = "4xEDR") -> None:
        self.nodes[name].links[port] = Link(peer, peer_port, rate)
        self.nodes[peer].links[peer_port] = Link(name, port, rate)

    def linked_ports(self) -> list[tuple[Node, int]]:
        return [(node, port) for node in self.nodes.values() for port in sorted(node.links)]

    def text(self) -> str:
        return "".join(node.text() for node in self.nodes.values())


def pair() -> Topology:
    """host1 and host2, back to back. Queries to a host's own port move no counter."""
    fabric = Topology()
    fabric.host("host1")
    fabric.host("host2")
    fabric.link("host1", 1, "host2", 1)
    return fabric


def small_fabric() -> Topology:
    """host1 and host2 on ports 1 and 2 of leaf1, host3 and host4 on leaf2, and one spine.

    Port 8 of leafN goes to port N of the spine. Each MAD adds to the traffic counters of the
    links that it crosses, so only error counters hold still.
    """
    fabric = Topology()
    for number in range(1, 5):
        fabric.host(f"host{number}")
    fabric.switch("spine", 8)
    for number in (1, 2):
        leaf = fabric.switch(f"leaf{number}", 8).name
        fabric.link(leaf, 1, f"host{2 * number - 1}", 1)
        fabric.link(leaf, 2, f"host{2 * number}", 1)
        fabric.link(leaf, 8, "spine", number)
    return fabric


def fat_tree(radix: int) -> Topology:
    """Three levels: radix 20 gives 12,000 linked ports, and radix 36 gives 69,984."""
    half = radix // 2
    fabric = Topology()
    for number in range(radix * half * half):
        fabric.host(f"host{number + 1}")
    for number in range(half * half):
        fabric.switch(f"core{number + 1}", radix)
    for number in range(radix * half):
        fabric.switch(f"leaf{number + 1}", radix)
        fabric.switch(f"spine{number + 1}", radix)
    for number in range(radix * half):
        pod, place = divmod(number, half)
        leaf, spine = f"leaf{number + 1}", f"spine{number + 1}"
        for port in range(1, half + 1):
            fabric.link(leaf, port, f"host{number * half + port}", 1)
            fabric.link(leaf, half + port, f"spine{pod * half + port}", place + 1)
            fabric.link(spine, half + port, f"core{place * half + port}", pod + 1)
    return fabric
