"""Compiling the program, and reading from its file which systems it runs on."""

import json
import os
import re
import struct
import subprocess
from pathlib import Path

from project import NAME, ROOT, Platform, Refusal

Version = tuple[int, int]

OLDEST: dict[str, Version] = {"linux": (2, 17), "darwin": (11, 0)}
ELF_MACHINES = {62: "x64", 183: "arm64"}
ELF_DYNAMIC_SYMBOLS = 11
MACH_O_CPUS = {0x01000007: "x64", 0x0100000C: "arm64"}
# LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION, each with the offset of the oldest macOS in it.
MACH_O_VERSION_COMMANDS = {0x24: 8, 0x32: 12}


def compile_for(platform: Platform) -> Path:
    """Makes a release build that runs on the oldest system that we support."""
    oldest = ".".join(map(str, OLDEST[platform.system]))
    if platform.system == "linux":
        subprocess.run(["bash", ROOT / "scripts/tools/packages.sh"], check=True)
        verb, target = "zigbuild", f"{platform.target}.{oldest}"
        variables = {"PATH": f"{ROOT / '.tools/venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    else:
        verb, target, variables = "build", platform.target, {"MACOSX_DEPLOYMENT_TARGET": oldest}
    command = ["cargo", verb, "--release", "--locked", "--package", NAME, "--target", target]
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)
    metadata = subprocess.check_output(["cargo", "metadata", "--format-version=1", "--no-deps"], cwd=ROOT)
    path = Path(json.loads(metadata)["target_directory"], platform.target, "release", NAME)
    if (needed := oldest_system(path, platform)) > OLDEST[platform.system]:
        raise Refusal(f"{path} needs version {needed[0]}.{needed[1]} of its system, not {oldest}: check RUSTFLAGS")
    return path


def oldest_system(path: Path, platform: Platform) -> Version:
    """The glibc or the macOS that the program at `path` needs. One for another platform is refused."""
    read = {"linux": read_elf, "darwin": read_mach_o}[platform.system]
    try:
        cpu, version = read(path.read_bytes())
    except (struct.error, IndexError, ValueError):
        cpu, version = None, (0, 0)
    if cpu != platform.cpu:
        raise Refusal(f"{path} is not a program for {platform.target}: name its platform with --target")
    return max(version, OLDEST[platform.system])


def read_elf(data: bytes) -> tuple[str | None, Version]:
    magic, machine, table, size, count = struct.unpack_from("<6s12xH20xQ10xHH", data)
    if magic != b"\x7fELF\x02\x01":
        raise ValueError
    # Each has a kind, an offset, a size, and the section that holds its names.
    sections = [struct.unpack_from("<4xI16xQQI", data, table + index * size) for index in range(count)]
    tables = [sections[link] for kind, _, _, link in sections if kind == ELF_DYNAMIC_SYMBOLS]
    names = b"".join(data[start : start + length] for _, start, length, _ in tables)
    versions = [(int(major), int(minor)) for major, minor in re.findall(rb"GLIBC_(\d+)\.(\d+)", names)]
    return ELF_MACHINES.get(machine), max(versions, default=(0, 0))


def read_mach_o(data: bytes) -> tuple[str | None, Version]:
    magic, cpu, count = struct.unpack_from("<II8xI", data)
    offset = 32
    for _ in range(count if magic == 0xFEEDFACF else 0):
        command, size = struct.unpack_from("<II", data, offset)
        if command in MACH_O_VERSION_COMMANDS:
            minor, major = struct.unpack_from("<xBH", data, offset + MACH_O_VERSION_COMMANDS[command])
            return MACH_O_CPUS.get(cpu), (major, minor)
        offset += size
    raise ValueError
