"""A store's data files on S3, or on another object store that fsspec knows."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from lowlevel.contract.errors import InvalidValueError, SetupError
from lowlevel.engines import s3
from lowlevel.store import checksums
from lowlevel.store.records import Blob
from lowlevel.store.remote_streams import Download, Spooled, Upload, explained_remote
from lowlevel.store.storage import Storage

_PASSWORD = re.compile(r"(?<=://)[^/@:]*:.*@")
# S3 takes at most 10,000 parts, so this allows a file of 625 GiB.
_PART_BYTES = 64 * 2**20


def storage_at(location: str, options: Mapping[str, Any] | None = None) -> Storage:
    """The right kind of storage for a folder, an S3 location or another fsspec URL."""
    if location.startswith(s3.SCHEMES):
        return S3Storage(location, options or {})
    root = Path(os.path.expanduser(location)).absolute().as_posix()  # noqa: PTH111
    if "://" in location or location.startswith("file:"):
        from fsspec.implementations.local import LocalFileSystem

        filesystem, root = _filesystem_at(location, options or {})
        if not isinstance(filesystem, LocalFileSystem):
            return RemoteStorage(filesystem, root, _PASSWORD.sub("", location).rstrip("/"))
    if options:
        raise InvalidValueError(f"A store in a local folder takes no options, but {root} was given some.")
    return Storage(root)


def _filesystem_at(url: str, options: Mapping[str, Any]) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    try:
        # An instance of our own, since its cache of listings gets turned off.
        filesystem, root = url_to_fs(url, **{**options, "skip_instance_cache": True})
    except ImportError as error:
        raise SetupError(f"A package for the store's location is missing. {error}") from error
    except ValueError:
        raise InvalidValueError(f"{_PASSWORD.sub('', url)} is neither a folder nor an fsspec URL.") from None
    return filesystem, root


class RemoteStorage(Storage):
    """Objects appear whole and durable when their upload ends, and none is ever renamed or read back to be sealed."""

    is_local = False

    def __init__(self, filesystem: Any, root: str, url: str) -> None:
        super().__init__(root.rstrip("/"))
        self._fs = filesystem
        self._url = url
        self._uploaded: dict[str, tuple[int, str]] = {}

    def __str__(self) -> str:
        return self._url

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_uploaded": {}}

    @property
    def filesystem(self) -> Any:
        """It keeps no listing, which would answer for files that other machines have written or deleted since."""
        from fsspec import AbstractFileSystem

        layer = self._fs
        while isinstance(layer, AbstractFileSystem):
            # Not given as an option, since some file systems pass those on to a client that refuses it.
            layer.dircache.use_listings_cache = False
            layer.invalidate_cache()
            layer = getattr(layer, "fs", None)
        return self._fs

    def uri(self, key: str) -> str:
        """The object's URL, without any password."""
        return f"{self}/{key}"

    def open(self, key: str) -> BinaryIO:
        """A buffered stream that downloads as it is read."""
        with self._explained("read", key):
            return io.BufferedReader(Download(key, self.filesystem.open(self._path(key), "rb")))

    def start(self, key: str) -> BinaryIO:
        """A seekable temporary file, which is uploaded when it is closed."""
        return cast(BinaryIO, Spooled(lambda: self.create(key)))

    @contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        """A stream that uploads as it is written. If the block raises, no object appears."""
        self.make_folder_for(key)
        with self._explained("write", key):
            upload = Upload(key, self.filesystem.open(self._path(key), "wb", block_size=_PART_BYTES))
        try:
            yield cast(BinaryIO, upload)
            upload.finish()
        except BaseException:
            upload.abandon()
            raise
        self._uploaded[key] = (upload.size, checksums.whole(upload.crc))

    def write_whole(self, key: str, content: bytes) -> None:
        """A plain upload, as that is atomic already."""
        with self.create(key) as stream:
            stream.write(content)

    def make_folder_for(self, key: str) -> None:
        """For the remote file systems that have real folders."""
        with self._explained("write", key):
            self.filesystem.makedirs(self._path(key).rpartition("/")[0], exist_ok=True)

    def seal(self, key: str, rows: int | None = None) -> Blob:
        """Describe an object by the checksum from its upload, or by its tail if another writer made it."""
        known = self._uploaded.pop(key, None)
        return Blob(key, *known, rows) if known else self.measure(key, rows, like=checksums.TAIL)

    def delete(self, key: str) -> None:
        """Delete an object if it is there, and forget the checksum from its upload."""
        self._uploaded.pop(key, None)
        super().delete(key)

    def _explained(self, action: str, key: str) -> AbstractContextManager[None]:
        return explained_remote(action, key)

    def _look_up(self, path: str) -> None:
        # fsspec's own `exists` takes any failure for a no.
        self.filesystem.info(path)

    def _modified(self, path: str) -> float:
        return float(self.filesystem.modified(path).timestamp())

    def _remove(self, path: str) -> None:
        self.filesystem.rm_file(path)

    def _walk(self, folder: str) -> Iterator[tuple[str, int]]:
        with suppress(FileNotFoundError):
            for entry in self.filesystem.ls(folder, detail=True):
                if entry["type"] != "directory":
                    yield entry["name"], entry["size"]
                elif entry["name"].rstrip("/") != folder:
                    yield from self._walk(entry["name"].rstrip("/"))


class S3Storage(RemoteStorage):
    """Data files in a bucket, which Spark and Polars reach with their own S3 clients."""

    bucket: s3.Bucket

    def __init__(self, location: str, options: Mapping[str, Any]) -> None:
        self.bucket = s3.Bucket.at(location, options)
        root = re.sub("/+", "/", location.partition("://")[2]).rstrip("/")
        super().__init__(None, root, f"s3://{root}")

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "bucket": self.bucket.portable()}

    @property
    def filesystem(self) -> Any:
        """This process's s3fs client for the bucket."""
        # fsspec keeps one for each process, and a forked child cannot use its parent's.
        return self.bucket.filesystem()

    def uri(self, key: str) -> str:
        """The object's `s3a://` URL."""
        # The only spelling that Hadoop knows. Polars, pandas and DuckDB know it too.
        return f"s3a://{self._path(key)}"

    def make_folder_for(self, key: str) -> None:
        """There are no folders, and s3fs would make a missing bucket."""

    def _walk(self, folder: str) -> Iterator[tuple[str, int]]:
        # One flat listing. With a prefix, s3fs makes no further requests when it finds nothing.
        parent, _, name = folder.rpartition("/")
        found = self.filesystem.find(parent, prefix=f"{name}/", detail=True)
        return ((path, entry["size"]) for path, entry in found.items())
