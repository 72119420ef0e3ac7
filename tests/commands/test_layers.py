"""Includes point one way, and only two folders call the operating system."""

import re

import pytest
from program import PROJECT

# A folder may include from itself and from those before it.
LAYERS = {
    "app": ["args", "present", "run", "commands", "manual"],
    "lib/src": ["platform", "core", "backends", "dsp", "ops", "io", "render"],
}
SYSTEM = re.compile(r"#include <(unistd|fcntl|dlfcn|poll|sched|spawn|pthread|malloc|termios|windows|sys/\w+)\.h>")


def sources(folder):
    return sorted((PROJECT / folder).rglob("*.[ch]pp"))


@pytest.mark.parametrize("root", LAYERS)
def test_includes_point_one_way(root):
    order = LAYERS[root]
    assert sorted(order) == sorted(path.name for path in (PROJECT / root).iterdir() if path.is_dir())
    upward = [
        (path.name, header)
        for rank, layer in enumerate(order)
        for path in sources(f"{root}/{layer}")
        for header in re.findall(r'#include "(.+)"', path.read_text())
        if header.split("/")[0] not in ["phasor", *order[: rank + 1]]
    ]
    assert upward == []


def test_core_includes_no_public_header_of_the_other_libraries():
    core = LAYERS["lib/src"][: LAYERS["lib/src"].index("io")]
    paths = [path for layer in core for path in sources(f"lib/src/{layer}")] + sources("lib/c") + sources("lib/python")
    assert [path.name for path in paths if re.search(r'#include "phasor/(io|render)\b', path.read_text())] == []


def test_system_calls_are_in_two_folders():
    callers = {path for path in sources("app") + sources("lib") if SYSTEM.search(path.read_text())}
    assert callers and callers <= {*sources("lib/src/platform"), *sources("lib/src/io/system")}


def test_the_library_names_no_flag():
    flags = {flag for path in sources("app") for flag in re.findall(r'"(--[a-z-]+)"', path.read_text())}
    named = {(path.name, word) for path in sources("lib") for word in re.findall(r"--[a-z_-]+", path.read_text())}
    assert len(flags) > 50 and {(name, word) for name, word in named if word in flags} == set()


def test_every_code_gets_advice():
    declared = {code for path in sources("lib") for code in re.findall(r"constexpr Code (\w+)", path.read_text())}
    handled = {code for path in sources("app") for code in re.findall(r"codes::(\w+)", path.read_text())}
    assert len(declared) > 20 and declared - handled == set()


def test_no_private_constant_hides_a_shared_one():
    """In a unity build, it would silently take that one's place in the files that follow."""

    def constants(suffix):
        paths = [path for path in sources("app") + sources("lib") if path.suffix == suffix]
        pattern = re.compile(r"^(?:inline )?constexpr (?!Code )\S+ (\w+) ?[={]", re.MULTILINE)
        return {name for path in paths for name in pattern.findall(path.read_text())}

    assert len(constants(".hpp")) > 20 and constants(".hpp") & constants(".cpp") == set()
