"""What the makefiles do besides building: `make help`, the report of `make test`, and fetching."""

import re

import pytest

from lab import paths
from lab.process import BASE_ENVIRONMENT

# Stand-ins for the suites. The first two wait for each other, so they end only if both run at once.
SUITES = """
good: ; $(call part,good) sh -c 'echo chatter; echo 3 passed, 1 skipped in 1s; >$(BUILD)/meet'
units: ; $(call part,units/a) sh -c '<$(BUILD)/meet; echo 100%: Checks: 4, Failures: 0, Errors: 0'
bad: ; $(call part,bad) sh -c 'seq 1000; echo FAILED x.py::y; echo 2 failed, 5 passed in 1s; exit 1'
crash: ; $(call part,crash) sh -c 'kill -KILL $$$$'
unbuilt: ; echo no such header >&2; exit 1
unselected: ; $(call part,unselected) sh -c 'echo 9 deselected in 1s; exit 5'
"""

# Takes the place of apt-get, so that nothing is installed whatever the script asks for.
APT_GET = """#!/bin/sh
case $* in
indextargets*) echo lists ;;
--simulate*) printf 'Inst %s (1.0 Debian [amd64])\\n' $PLAN ;;
*) echo "$*" >>"$0.calls" ;;
esac
"""


def make(lab, *arguments, env={}):
    command = ["make", "--no-print-directory", "-C", paths.SOURCE, f"BUILD={lab.path}", *arguments]
    return lab.run(command, env, check=False)


def test_help_lists_real_targets_and_settings_and_all_that_the_docs_name(lab):
    targets, settings = make(lab, "help").stdout.split("\nSettings:\n")
    listed = set(re.findall(r"^  (\S+) +\S", targets, re.M))
    database = make(lab, "--print-data-base", "help").stdout
    assert {"all", "install", "test", "demo"} <= listed <= set(re.findall(r"(?m)^(\S+):", database))
    variables = set(re.findall(r"^  (\w+)=", settings, re.M))
    assert {"BUILD", "PREFIX"} <= variables <= set(re.findall(r"(?m)^(\w+) :?= ?", database))

    pages = [paths.SOURCE / "README.md", *paths.SOURCE.glob("docs/*.md")]
    text = "".join(page.read_text() for page in pages)
    named = set(re.findall(r"(?:`|^    |sudo )make ([a-z][a-z-]*)", text, re.M))
    # Each unit test program has a target of its own.
    assert {name for name in named if not name.startswith("unit-")} <= listed


@pytest.fixture
def make_test(lab):
    (lab.path / "suites.mk").write_text(SUITES)
    lab.run(["mkfifo", "meet"])
    return lambda *arguments: make(
        lab, "test", *arguments, env={"MAKEFILES": lab.path / "suites.mk"}
    )


@pytest.mark.parametrize("jobs", [[], ["-j"], ["-j2"]], ids=str)
def test_make_test_runs_parts_side_by_side_and_only_sums_up_what_passes(lab, make_test, jobs):
    result = make_test(*jobs, "TESTS=good units")

    assert (result.returncode, result.stderr) == (0, "")
    assert "chatter" not in result.stdout and "warning" not in result.stdout
    assert "chatter" in (lab.path / "logs/good.log").read_text()
    assert re.search(r"^good +3 +0 +1 +\d+\nunits +4 +0 +0 ", result.stdout, re.M)
    assert result.stdout.endswith("\n7 passed, 0 failed\n")


def test_make_test_prints_all_of_a_failure_and_goes_on(make_test):
    result = make_test("TESTS=bad crash good units")

    assert result.returncode != 0
    assert "".join(f"{number}\n" for number in range(1, 1001)) in result.stdout
    assert "\nbad: FAILED x.py::y\n" in result.stdout
    assert result.stdout.endswith("\n12 passed, 3 failed\n")


def test_a_failed_build_counts_as_a_failure(make_test):
    result = make_test("TESTS=unbuilt good units")

    assert result.returncode != 0 and "no such header" in result.stdout
    assert result.stdout.endswith("unbuilt] Error 1\n7 passed, 1 failed\n")


def test_a_suite_may_run_no_test_only_if_the_user_selects_tests(make_test):
    assert make_test("TESTS=unselected", "PYTEST_ARGS=-k 'a or b'").returncode == 0
    assert make_test("TESTS=unselected").returncode != 0


def fetch(lab, plan):
    """Asks for a package that apt says would install those in plan. Also returns apt's orders."""
    programs = lab.folder("bin")
    for name, script in {"apt-get": APT_GET, "sudo": '#!/bin/sh\nexec "$@"\n'}.items():
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    (calls := programs / "apt-get.calls").touch()
    env = {"PATH": f"{programs}:{BASE_ENVIRONMENT['PATH']}", "PLAN": plan}
    result = make(lab, "tools-new", "INSTALL_new=made-up", f"TOOLS={lab.path}/tools", env=env)
    return result, calls.read_text()


@pytest.mark.parametrize("service", ["opensm", "snmpd", "collectd-core"])
def test_no_package_is_installed_if_it_would_bring_in_a_service(lab, service):
    result, calls = fetch(lab, f"libmade-up {service} made-up")

    assert result.returncode != 0
    assert f"installing made-up would bring in {service}, which has a service" in result.stderr
    assert calls == ""


def test_a_package_whose_name_only_resembles_a_service_is_installed(lab):
    result, calls = fetch(lab, "libopensm9 opensm-doc made-up")

    assert result.returncode == 0
    assert calls.endswith(" --no-install-recommends --no-remove install made-up\n")
