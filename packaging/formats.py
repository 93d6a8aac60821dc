"""The wheel, the npm packages and the plain archive. The same files always give the same bytes."""

import base64
import gzip
import hashlib
import io
import json
import re
import stat
import tarfile
import zipfile
from pathlib import Path

import licences
from binary import Version
from project import NAME, PLATFORMS, ROOT, Platform, Project, Refusal

Files = dict[str, bytes]

# 1980, the earliest that a zip file can say.
TIME = 315_532_800


def write_archive(out: Path, platform: Platform, program: bytes, notices: Files) -> Path:
    files = {NAME: program, "README.md": readme()} | notices
    return write_tar(out / f"{platform.archive_folder}.tar.gz", platform.archive_folder, files)


def write_npm_program(out: Path, project: Project, platform: Platform, program: bytes, notices: Files) -> Path:
    fields = {"os": [platform.system], "cpu": [platform.cpu]} | (
        {"libc": ["glibc"]} if platform.system == "linux" else {}
    )
    about = f"The program of `{NAME}` for {platform.target}. Install that package, which depends on this one.\n"
    files = {f"bin/{NAME}": program, "README.md": about.encode()} | notices
    return write_npm(out, project, platform.npm_package, dict(fields), files)


def write_npm_launcher(out: Path, project: Project) -> Path:
    fields: dict[str, object] = {
        "keywords": project.keywords,
        "os": sorted({each.system for each in PLATFORMS.values()}),
        "bin": {NAME: f"bin/{NAME}"},
        "optionalDependencies": {each.npm_package: project.version for each in PLATFORMS.values()},
    }
    files = {f"bin/{NAME}": (ROOT / "packaging/launcher.sh").read_bytes(), "README.md": readme()} | licences.ours()
    return write_npm(out, project, NAME, fields, files)


def write_npm(out: Path, project: Project, name: str, fields: dict[str, object], files: Files) -> Path:
    manifest = {
        "name": name,
        "version": project.version,
        "description": project.description,
        "license": project.licence,
    }
    if project.repository:
        fields = fields | {"repository": {"type": "git", "url": f"git+{project.repository}.git"}}
    text = json.dumps(manifest | fields, indent=2) + "\n"
    return write_tar(out / f"{name}.tgz", "package", {"package.json": text.encode()} | files)


def write_wheel(
    out: Path, project: Project, platform: Platform, oldest: Version, program: bytes, notices: Files
) -> Path:
    stem, tags = wheel_stem(project), platform_tags(platform, oldest)
    about = ["Wheel-Version: 1.0", f"Generator: {NAME}", "Root-Is-Purelib: false"]
    files = {
        # An installer puts this on PATH as it is, so no Python runs before it.
        f"{stem}.data/scripts/{NAME}": program,
        f"{stem}.dist-info/METADATA": wheel_metadata(project, notices),
        f"{stem}.dist-info/WHEEL": lines(about + [f"Tag: py3-none-{tag}" for tag in tags]),
    } | {f"{stem}.dist-info/licenses/{name}": text for name, text in notices.items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = lines([record_line(name, content) for name, content in files.items()] + [f"{record},,"])
    path = out / f"{stem}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode(name)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def wheel_stem(project: Project) -> str:
    return f"{NAME.replace('-', '_')}-{python_version(project.version)}"


def python_version(version: str) -> str:
    parts = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.(\d+))?", version)
    if not parts:
        raise Refusal(f"PyPI has no form for the version {version}: use X.Y.Z, or add -alpha.N, -beta.N or -rc.N")
    return parts[1] + ({"alpha": "a", "beta": "b", "rc": "rc"}[parts[2]] + parts[3] if parts[2] else "")


def platform_tags(platform: Platform, oldest: Version) -> list[str]:
    major, minor = oldest
    if platform.system == "darwin":
        # Installers know only whole versions from macOS 11 on.
        return [f"macosx_{major + (minor > 0)}_0_{'arm64' if platform.cpu == 'arm64' else 'x86_64'}"]
    machine = platform.target.split("-")[0]
    # pip before 20.3 knows glibc 2.17 only by this name.
    return [f"manylinux2014_{machine}"] * (oldest == (2, 17)) + [f"manylinux_{major}_{minor}_{machine}"]


def wheel_metadata(project: Project, notices: Files) -> bytes:
    headers = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {python_version(project.version)}",
        f"Summary: {project.description}",
        f"Keywords: {','.join(project.keywords)}",
        f"License-Expression: {project.licence}",
        *(f"License-File: {name}" for name in notices),
        *([f"Project-URL: Repository, {project.repository}"] if project.repository else []),
        "Description-Content-Type: text/markdown",
    ]
    return lines([*headers, ""]) + readme()


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}"


def write_tar(path: Path, folder: str, files: Files) -> Path:
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=TIME) as packed, tarfile.open(None, "w", packed) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size, entry.mode, entry.mtime = len(content), mode(name), TIME
            archive.addfile(entry, io.BytesIO(content))
    return path


def mode(name: str) -> int:
    return 0o755 if Path(name).name == NAME else 0o644


def readme() -> bytes:
    return (ROOT / "README.md").read_bytes()


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
