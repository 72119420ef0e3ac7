"""The build back end (PEP 517): it has CMake build the package, and packs that as a wheel.

It needs only Python's own library, so pip can build phasor where no package index is in reach.
The variable CMAKE_ARGS adds options for CMake.
"""

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
VERSION = re.findall(r"project\(phasor VERSION (\S+)", (PROJECT / "CMakeLists.txt").read_text("utf-8"))[0]
NAME = f"phasor-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: phasor
Version: {VERSION}
Summary: A fast drop-in for scipy.fft, with measurements of tones, distortion and lag
License: MIT
Requires-Python: >=3.10
Requires-Dist: numpy>=1.21
"""
# The licences of phasor, and of what is compiled into the module.
LICENCES = ["LICENSE", "docs/licences.md", "docs/licence-apache-2.0.txt", "docs/licence-bsd-3-clause.txt"]


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return [] if shutil.which("cmake") else ["cmake>=3.22"]


def wheel_tag() -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{python}{getattr(sys, 'abiflags', '')}-{re.sub('[-.]', '_', sysconfig.get_platform())}"


def build_package() -> Path:
    """The folder is kept, so that a second build is quick."""
    folder = PROJECT / "build" / f"wheel-{wheel_tag()}"
    options = ["-DPHASOR_BUILD_PROGRAM=OFF", "-DPHASOR_BUILD_PYTHON=ON", f"-DPython3_EXECUTABLE={sys.executable}"]
    options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    shutil.rmtree(folder / "python", ignore_errors=True)
    subprocess.run(["cmake", "-S", PROJECT, "-B", folder, *options], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    subprocess.run(["cmake", "--build", folder, "--target", "phasor_python", "--parallel", jobs], check=True)
    return folder / "python/phasor"


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    info = f"{NAME}.dist-info"
    files = {f"phasor/{path.name}": path.read_bytes() for path in sorted(build_package().iterdir())}
    files |= {f"{info}/licenses/{Path(name).name}": (PROJECT / name).read_bytes() for name in LICENCES}
    files[f"{info}/METADATA"] = METADATA.encode()
    description = f"Wheel-Version: 1.0\nGenerator: phasor\nRoot-Is-Purelib: false\nTag: {wheel_tag()}\n"
    files[f"{info}/WHEEL"] = description.encode()
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = Path(wheel_directory, f"{NAME}-{wheel_tag()}.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel.name


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    info = Path(metadata_directory, f"{NAME}.dist-info")
    info.mkdir()
    (info / "METADATA").write_text(METADATA)
    return info.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The archive keeps the project's layout, with a pyproject.toml at its top."""
    settings = (PROJECT / "lib/python/pyproject.toml").read_text().replace('["backend"]', '["lib/python/backend"]')
    sdist = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(sdist, "w:gz") as archive:
        for name in ["CMakeLists.txt", "lib", *LICENCES]:
            archive.add(
                PROJECT / name, f"{NAME}/{name}", filter=lambda entry: None if "__pycache__" in entry.name else entry
            )
        for name, content in {"PKG-INFO": METADATA.encode(), "pyproject.toml": settings.encode()}.items():
            entry = tarfile.TarInfo(f"{NAME}/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return sdist.name
