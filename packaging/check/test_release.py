"""A whole release. The other platforms' programs are stand-ins: empty ones, which zig links for them."""

import functools
import hashlib
import http.server
import json
import re
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

from world import NAME, PLATFORM, ROOT, VERSION, World

ADDRESS = "https://example.invalid/owner/name"
# For each of npm's platforms, Rust's name, zig's, and the wheel's.
PLATFORMS = {
    "darwin-arm64": ("aarch64-apple-darwin", "aarch64-macos.11.0", "macosx_11_0_arm64"),
    "darwin-x64": ("x86_64-apple-darwin", "x86_64-macos.12.3", "macosx_13_0_x86_64"),
    "linux-arm64": ("aarch64-unknown-linux-gnu", "aarch64-linux-gnu.2.17", "manylinux_2_17_aarch64"),
    "linux-x64": ("x86_64-unknown-linux-gnu", "x86_64-linux-gnu.2.17", "manylinux_2_17_x86_64"),
}


class Registry(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Release(World):
    def test_a_release_from_its_refusals_to_its_users(self) -> None:
        self.dist = self.project / "dist"
        release = ["release", "--repository", ADDRESS, "--tag", f"v{VERSION}"]
        self.refuses([*release[:-1], "v0.0.0"], f"tag v{VERSION}")
        self.refuses(["release", "--repository", 'https://example.invalid/"#{a}', *release[-2:]], "not a repository's")
        self.refuses(release, "build with --target")
        self.refuses(["build", "--binary", str(ROOT / "README.md")], "is not a program for")
        for platform in PLATFORMS.keys() - {PLATFORM}:
            self.add_stand_in(*PLATFORMS[platform])
        (self.dist / "stray").touch()
        self.refuses(release, "remove stray")
        (self.dist / "stray").unlink()
        self.assertEqual(self.package(release), "")

        self.has_checksums_and_a_formula()
        self.assertEqual(self.output(f"uvx --no-index --find-links dist {NAME} --version"), f"{NAME} {VERSION}")
        self.first_handover(f"npx --yes --registry {self.serve_npm_packages()} {NAME}")
        installed = {path.name for path in self.home.glob(f".npm/_npx/*/node_modules/{NAME}*")}
        self.assertEqual(installed, {NAME, f"{NAME}-{PLATFORM}"})

    def package(self, arguments: list[str]) -> str:
        """Why the script failed, if it did."""
        command = [str(ROOT / "scripts/package"), *arguments, "--out", str(self.dist)]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        return f"exit {ran.returncode}: {ran.stderr}" if ran.returncode else ""

    def refuses(self, arguments: list[str], remedy: str) -> None:
        self.assertRegex(self.package(arguments), f"^exit 1: scripts/package: .*{re.escape(remedy)}")

    def add_stand_in(self, target: str, zig_target: str, wheel_tag: str) -> None:
        source, program = self.root / "empty.s", self.root / target
        source.write_text(".text\n.globl _main, _start\n_main:\n_start:\nret\n")
        link = ["build-exe", "-fno-compiler-rt", "-fno-ubsan-rt", "-target", zig_target, f"-femit-bin={program}"]
        subprocess.run([sys.executable, "-m", "ziglang", *link, source], env=self.variables, cwd=self.root, check=True)
        self.refuses(["build", "--binary", str(program)], "is not a program for")
        self.assertEqual(self.package(["build", "--binary", str(program), "--target", target]), "")
        self.assertTrue(list(self.dist.glob(f"*{wheel_tag}.whl")), wheel_tag)

    def has_checksums_and_a_formula(self) -> None:
        sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in self.dist.iterdir()}
        del sums["SHA256SUMS"]
        self.assertEqual(len(sums), 14)
        listed = (self.dist / "SHA256SUMS").read_text().splitlines()
        self.assertCountEqual(listed, [f"{checksum}  {name}" for name, checksum in sums.items()])
        formula = (self.dist / f"{NAME}.rb").read_text()
        for platform, (target, _, _) in PLATFORMS.items():
            system = formula.split("on_macos" if "darwin" in platform else "on_linux")[1]
            block = system.split("on_arm" if "arm" in platform else "on_intel")[1].split()[:6]
            archive = f"{NAME}-{target}.tar.gz"
            url = f"{ADDRESS}/releases/download/v{VERSION}/{archive}"
            self.assertEqual(block, ["do", "url", f'"{url}"', "sha256", f'"{sums[archive]}"', "end"])

    def serve_npm_packages(self) -> str:
        """Starts a stand-in for the registry on loopback, from which npm chooses a platform's package by itself."""
        handler = functools.partial(Registry, directory=str(self.dist))
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}"
        for path in list(self.dist.glob("*.tgz")):
            versions = {VERSION: manifest_of(path) | {"dist": {"tarball": f"{url}/{path.name}"}}}
            listing = {"name": path.stem, "dist-tags": {"latest": VERSION}, "versions": versions}
            path.with_suffix("").write_text(json.dumps(listing))
        return url


def manifest_of(package: Path) -> dict[str, object]:
    with tarfile.open(package) as archive:
        file = archive.extractfile("package/package.json")
        assert file
        return dict(json.load(file))
