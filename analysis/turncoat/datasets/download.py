"""Fetches the files of a corpus into a folder, checked and resumable."""

import lzma
import os
import tarfile
import threading
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from turncoat.datasets.catalog import Dataset, RemoteFile
from turncoat.datasets.http import HttpSource, NotFound
from turncoat.errors import DownloadError, OfflineError
from turncoat.files import sha256, write_atomically
from turncoat.interrupts import as_finished
from turncoat.terminal import progress_bar

CONNECTIONS = 4
_ATTEMPTS_PER_CHECKSUM = 2
_FILES_WORTH_AN_ARCHIVE = 20
# A repository holds more than its logs.
_ARCHIVE_ALLOWANCE = 50 * 2**20


class _FolderSource:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = str(folder)

    def get(self, path: str, partial: Path, limit: int) -> bytes:
        try:
            return (self.folder / path).read_bytes()
        except FileNotFoundError as error:
            raise NotFound(f"{self.folder / path} does not exist.") from error
        except OSError as error:
            raise DownloadError(f"{self.folder / path}: {error.strerror}. Check TURNCOAT_MIRROR.") from error

    def close(self) -> None:
        """A folder holds nothing open."""


def missing(files: Sequence[RemoteFile], folder: Path) -> list[RemoteFile]:
    return [file for file in files if not _is_whole(folder / file.path, file)]


def fetch(dataset: Dataset, files: Sequence[RemoteFile], folder: Path, *, offline: bool = False) -> None:
    """Files that are already there and right are kept, so a stopped run goes on where it was."""
    if not (wanted := missing(files, folder)):
        return
    if offline:
        raise OfflineError(f"Cannot fetch {dataset.name} either.")
    stop = threading.Event()
    mirror = os.environ.get("TURNCOAT_MIRROR", "").strip()
    source = _source(dataset, mirror, stop)
    try:
        with progress_bar(in_bytes=True) as bar, ThreadPoolExecutor(CONNECTIONS) as pool:
            task = bar.add_task(f"Fetching {dataset.name}", total=sum(file.bytes for file in wanted))
            try:
                if not mirror and len(wanted) > _FILES_WORTH_AN_ARCHIVE:
                    _take_from_archive(dataset, wanted, folder, stop)
                    bar.advance(task, sum(file.bytes for file in {*wanted} - {*missing(wanted, folder)}))
                alike: dict[str, list[RemoteFile]] = {}
                for file in missing(wanted, folder):
                    alike.setdefault(file.sha256, []).append(file)
                jobs = {pool.submit(_fetch_file, source, same, folder, bool(mirror)): same for same in alike.values()}
                for job in as_finished(jobs):
                    job.result()
                    bar.advance(task, sum(file.bytes for file in jobs[job]))
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
    except DownloadError as error:
        if isinstance(error, OfflineError):
            cure = "Connect to the network, or set TURNCOAT_MIRROR to a folder or URL that holds the corpora."
            raise OfflineError(f"Cannot fetch {dataset.name}: {error} {cure}") from error
        cure = "Try later, or check TURNCOAT_MIRROR" if mirror else "Try later, or set TURNCOAT_MIRROR to a copy"
        raise DownloadError(f"Cannot fetch {dataset.name}: {error} {cure}. What has arrived is kept.") from error
    finally:
        source.close()


def _source(dataset: Dataset, mirror: str, stop: threading.Event) -> HttpSource | _FolderSource:
    if not mirror:
        return HttpSource(dataset.upstream, stop)
    if mirror.lower().startswith(("http://", "https://")):
        return HttpSource(f"{mirror.rstrip('/')}/{dataset.name}", stop)
    folder = url2pathname(urlsplit(mirror).path) if mirror.startswith("file:") else mirror
    return _FolderSource(Path(folder).expanduser() / dataset.name)


def _is_whole(path: Path, file: RemoteFile) -> bool:
    return path.is_file() and path.stat().st_size == file.bytes and sha256(path.read_bytes()) == file.sha256


def _take_from_archive(dataset: Dataset, files: Sequence[RemoteFile], folder: Path, stop: threading.Event) -> None:
    """One request in place of hundreds. It only saves requests: what it does not yield is fetched file by file."""
    wanted = {file.path: file for file in files}
    limit = sum(file.bytes for file in files) + _ARCHIVE_ALLOWANCE
    folder.mkdir(parents=True, exist_ok=True)
    with (
        suppress(DownloadError, tarfile.TarError, EOFError, zlib.error),
        closing(HttpSource(dataset.archives, stop)) as source,
    ):
        packed = source.get(dataset.commit, folder.with_name(f".{folder.name}.tar.gz.part"), limit)
        with tarfile.open(fileobj=BytesIO(packed), mode="r|gz") as archive:
            for member in archive:
                file = wanted.get(member.name.partition("/")[2])
                if file and member.isfile() and member.size == file.bytes and (stream := archive.extractfile(member)):
                    content = stream.read()
                    if sha256(content) == file.sha256:
                        write_atomically(folder / file.path, content)


def _fetch_file(source: HttpSource | _FolderSource, same: Sequence[RemoteFile], folder: Path, is_mirror: bool) -> None:
    """Files with the same content cost one request."""
    file = same[0]
    target = folder / file.path
    target.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(_ATTEMPTS_PER_CHECKSUM):
        content = _packed(source, file, target) if file.is_probe and is_mirror else None
        try:
            if content is None:
                content = source.get(file.path, target.with_name(f".{target.name}.part"), file.bytes)
        except NotFound:
            if not is_mirror or file.is_probe or (content := _packed(source, file, target)) is None:
                raise
        if sha256(content) == file.sha256:
            for copy in same:
                write_atomically(folder / copy.path, content)
            return
    raise DownloadError(f"{file.path} from {source.name} has the wrong checksum, so it was not used.")


def _packed(source: HttpSource | _FolderSource, file: RemoteFile, target: Path) -> bytes | None:
    """A mirror may hold any file packed, and usually does the probes. The checksum is that of the unpacked file."""
    try:
        packed = source.get(f"{file.path}.xz", target.with_name(f".{target.name}.xz.part"), file.bytes + 1024)
        return lzma.LZMAFile(BytesIO(packed)).read(file.bytes + 1)
    except NotFound:
        return None
    except (lzma.LZMAError, EOFError):
        return b"damaged"
