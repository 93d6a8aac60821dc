"""What is in the packages."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

from world import NAME, PACKAGES, ROOT, VERSION


def files_of(package: Path) -> dict[str, bytes]:
    """By their names alone."""
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            return {Path(name).name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(package) as archive:
        return {Path(entry.name).name: file.read() for entry in archive if (file := archive.extractfile(entry))}


class Contents(unittest.TestCase):
    def test_each_has_the_licences_and_all_but_the_launcher_the_same_program(self) -> None:
        packages = {path.name: files_of(path) for path in PACKAGES.iterdir()}
        self.assertEqual(len(packages), 4, list(packages))
        for files in packages.values():
            for name in ("LICENSE-MIT", "LICENSE-APACHE"):
                self.assertEqual(files[name], (ROOT / name).read_bytes())
        del packages[f"{NAME}.tgz"]
        self.assertEqual(len({files[NAME] for files in packages.values()}), 1)
        for files in packages.values():
            self.assertRegex(files["THIRD-PARTY-NOTICES"], rb"\ntokio [\d.]+ \(MIT\)\n")
            self.assertNotRegex(files["THIRD-PARTY-NOTICES"], rb"\nproptest ")

    def test_npm_gets_cargos_version_and_no_script(self) -> None:
        manifests = [json.loads(files_of(path)["package.json"]) for path in PACKAGES.glob("*.tgz")]
        self.assertEqual([(each["version"], each.get("scripts")) for each in manifests], [(VERSION, None)] * 2)

    @unittest.skipUnless(sys.platform == "linux", "only Linux has a glibc")
    def test_the_program_needs_glibc_2_17_and_no_other_library(self) -> None:
        (wheel,) = PACKAGES.glob("*.whl")
        with tempfile.NamedTemporaryFile() as program:
            Path(program.name).write_bytes(files_of(wheel)[NAME])
            elf = subprocess.check_output(
                ["readelf", "--wide", "--headers", "--dynamic", "--version-info", program.name], text=True
            )
        self.assertRegex(elf, r"Type: +EXEC ", "it starts sooner at a fixed address")
        needs = set(re.findall(r"Name: (\S+) +Flags", elf))
        self.assertTrue(needs)
        self.assertEqual([need for need in needs if not re.fullmatch(r"GLIBC_2\.(\d|1[0-7])(\.\d+)?", need)], [])
        libraries = re.findall(r"\(NEEDED\).*\[(.+?)\.so", elf)
        self.assertEqual(
            [name for name in libraries if not re.fullmatch("lib(c|m|dl|rt|util|pthread)|ld-.*", name)], []
        )
        self.assertIn(".manylinux_2_17_", wheel.name)
