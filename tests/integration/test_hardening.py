"""The built programs have the usual defences, going by what is in their files."""

import re

import pytest

from lab import paths

pytestmark = pytest.mark.parametrize("binary", [paths.AGENT, paths.PLUGIN], ids=["agent", "plugin"])


def readelf(lab, flag, binary):
    return lab.run(["readelf", "--wide", flag, binary]).stdout


def test_it_loads_anywhere_and_its_relocations_are_read_only(lab, binary):
    dynamic = readelf(lab, "--dynamic", binary)

    assert re.search(r"Type: +DYN ", readelf(lab, "--file-header", binary))
    assert "GNU_RELRO" in readelf(lab, "--segments", binary)
    assert "BIND_NOW" in dynamic
    assert not re.search("TEXTREL|RPATH|RUNPATH", dynamic)


def test_no_memory_is_both_writable_and_executable(lab, binary):
    segments = readelf(lab, "--segments", binary)

    # Without this segment the stack would be executable.
    assert re.search(r"GNU_STACK .* RW ", segments)
    assert " RWE " not in segments


def test_the_stack_and_buffers_are_checked(lab, binary):
    symbols = readelf(lab, "--dyn-syms", binary)

    assert "__stack_chk_fail" in symbols
    # A sanitizer takes the place of _FORTIFY_SOURCE.
    assert re.search(r"__vsnprintf_chk|__[at]san_init", symbols)
