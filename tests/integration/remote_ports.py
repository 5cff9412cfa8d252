"""Shared by the tests of the fabric. Nodes go by their names in the topology."""

from typing import Any

from lab import Agent, Ibsim, Lab, Snmpd, topology, wait_until
from lab.agent import LOCAL_PORT
from lab.snmp_values import Value


class Fabric:
    """A simulated fabric with the product on host1, and the front ends' names for its ports."""

    def __init__(self, lab: Lab, layout: topology.Topology | None = None) -> None:
        self.lab = lab
        self.sim = Ibsim(lab, layout or topology.small_fabric())
        self.hook = self.sim.hook
        self.nodes = self.sim.topology.nodes
        self.links = [(node.name, port) for node, port in self.sim.topology.linked_ports()]
        self.host = self.sim.host()

    def index(self, node: str, port: int) -> str:
        return LOCAL_PORT if (node, port) == ("host1", 1) else f'"{self.nodes[node].key}".{port}'

    def series(self, node: str, port: int, host: str | None = None) -> str:
        key = self.nodes[node].key
        return f"{host or key}/ibcounters-{key}:{port}"

    def start_agent(self, **options: Any) -> Agent:
        """Returns once the first discovery's ports have been read."""
        self.snmpd = Snmpd(self.lab)
        options.setdefault("Fabric", "all")
        self.agent = Agent(self.lab, self.host, self.snmpd, **options)
        self.snmpd.wait_for("ibcDiscovering.0", "false")
        self.agent.process.wait_until(
            lambda: set(self.column("ibcPortReachable").values()) == {"true"}, "all ports"
        )
        return self.agent

    def get(self, column: str, node: str, port: int) -> Value:
        return self.snmpd.get(f"{column}.{self.index(node, port)}")

    def set(self, column: str, node: str, port: int, value: str | int) -> None:
        self.snmpd.set(f"{column}.{self.index(node, port)}", value)

    def wait_for(self, column: str, node: str, port: int, value: Value) -> None:
        self.snmpd.wait_for(f"{column}.{self.index(node, port)}", value)

    def column(self, name: str) -> dict[str, Value]:
        """By index."""
        return {key.partition(".")[2]: value for key, value in self.snmpd.walk(name).items()}

    def rediscover(self) -> None:
        """Waits until a discovery has both begun and ended. It needs a short DiscoveryInterval."""
        goal = self.snmpd.number("ibcDiscoveries.0") + 2
        wait_until(lambda: self.snmpd.number("ibcDiscoveries.0") >= goal, f"discovery {goal}")
        self.agent.settle()
