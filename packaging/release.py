"""What a release adds to the packages of all platforms: a Homebrew formula and the checksums."""

import hashlib
import json
from pathlib import Path

from formats import wheel_stem, write_npm_launcher
from project import NAME, PLATFORMS, Platform, Project, Refusal

FORMULA = """\
class HandoverDisplay < Formula
  desc {description}
  homepage "{repository}"
  version "{version}"
  license any_of: {licences}

  on_macos do
{darwin}
  end

  on_linux do
{linux}
  end

  def install
    bin.install "{name}"
    doc.install "THIRD-PARTY-NOTICES"
    generate_completions_from_executable(bin/"{name}", "completions")
  end

  test do
    assert_match version.to_s, shell_output("#{{bin}}/{name} --version")
  end
end
"""
DOWNLOAD = """\
    on_{cpu} do
      url "{url}"
      sha256 "{checksum}"
    end"""


def complete(out: Path, project: Project, tag: str) -> list[Path]:
    if tag != f"v{project.version}":
        raise Refusal(f"the tag is {tag}, and Cargo.toml has the version {project.version}: tag v{project.version}")
    packages = [path for platform in PLATFORMS.values() for path in packages_of(out, project, platform)]
    formula, checksums = out / f"{NAME}.rb", out / "SHA256SUMS"
    ours = {*packages, out / f"{NAME}.tgz", formula, checksums}
    # All that is in the folder gets published.
    if strays := sorted(path.name for path in set(out.iterdir()) - ours):
        raise Refusal(f"{out} holds files that are no part of this release: remove {', '.join(strays)}")
    # Each platform's build has made one, and they were gathered under one name.
    launcher = write_npm_launcher(out, project)
    formula.write_text(formula_text(out, project, tag), "utf-8")
    checksums.write_text("".join(f"{sha256(path)}  {path.name}\n" for path in sorted(ours - {checksums})), "utf-8")
    return [launcher, formula, checksums]


def packages_of(out: Path, project: Project, platform: Platform) -> list[Path]:
    system = "manylinux" if platform.system == "linux" else "macosx"
    wheel = f"{wheel_stem(project)}-py3-none-{system}*{'x86_64' if platform.cpu == 'x64' else '_a*64'}.whl"
    paths = []
    for pattern in (f"{platform.archive_folder}.tar.gz", f"{platform.npm_package}.tgz", wheel):
        if len(found := list(out.glob(pattern))) != 1:
            raise Refusal(f"{out} needs one {pattern}, and has {len(found)}: build with --target {platform.target}")
        paths += found
    return paths


def formula_text(out: Path, project: Project, tag: str) -> str:
    def download(platform: Platform) -> str:
        archive = out / f"{platform.archive_folder}.tar.gz"
        url = f"{project.repository}/releases/download/{tag}/{archive.name}"
        return DOWNLOAD.format(cpu="arm" if platform.cpu == "arm64" else "intel", url=url, checksum=sha256(archive))

    downloads = {
        system: "\n".join(download(each) for each in PLATFORMS.values() if each.system == system)
        for system in ("darwin", "linux")
    }
    return FORMULA.format(
        name=NAME,
        description=json.dumps(project.description),
        repository=project.repository,
        version=project.version,
        licences=json.dumps(project.licence.split(" OR ")),
        **downloads,
    )


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
