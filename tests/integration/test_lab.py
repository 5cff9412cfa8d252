"""The lab's own guards."""

import pytest

from lab import Host, Ibsim, Lab, LabError, SysfsTree, paths, run_agent, topology


def test_a_tree_that_maps_umad_needs_the_simulator(lab):
    tree = SysfsTree(lab)
    tree.add_port("madeup0")
    tree.map_umad("madeup0")

    with pytest.raises(LabError, match="needs the simulator"):
        run_agent(lab, Host(tree), "--check")


def test_no_subnet_manager_starts_without_the_preload(lab, monkeypatch):
    monkeypatch.setattr(paths, "UMAD2SIM", lab.path / "missing.so")

    with pytest.raises(LabError, match="missing.so"):
        Ibsim(lab, topology.pair())

    assert [process.name for process in lab.processes] == ["ibsim"]


def test_a_sanitizer_report_fails_the_test():
    with pytest.raises(LabError, match="sanitizer report"), Lab() as lab:
        lab.start(["echo", "==1==ERROR: AddressSanitizer: heap-use-after-free"], lab.path).wait()


def test_an_unclean_exit_fails_the_test():
    with pytest.raises(LabError, match="ended with -15"), Lab() as lab:
        lab.start(["sleep", "600"], lab.path).must_exit_cleanly = True
