"""How a bucket is reached. The endpoint, region and keys are resolved once, by botocore, for every engine."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from attrs import evolve, field, frozen

from lowlevel.contract.errors import InvalidValueError, SetupError, StoreError
from lowlevel.contract.names import did_you_mean

SCHEMES = ("s3://", "s3a://")

_OPTIONS = ("endpoint", "region")
_READ_AHEAD_BYTES = 8 * 2**20
# botocore renews keys that have less than ten minutes left, so any that it hands out last at least this long.
_KEYS_LAST_SECONDS = 300
_MACHINE_ROLES = ("iam-role", "container-role", "assume-role-with-web-identity")


@frozen
class Keys:
    """AWS credentials, kept out of the repr."""

    access: str = field(repr=False)
    secret: str = field(repr=False)
    token: str | None = field(repr=False)


@frozen
class Bucket:
    """A bucket's name, and the settings that a client needs for it."""

    name: str
    endpoint: str | None
    """None for AWS."""
    region: str | None
    keys: Keys | None = None
    """Set only on an executor, to the driver's."""

    @classmethod
    def at(cls, location: str, options: Mapping[str, Any]) -> Bucket:
        """What the options and the AWS variables say. No network is used."""
        for name in options:
            if name not in _OPTIONS:
                raise InvalidValueError(
                    f"An S3 store has no option {name!r}.{did_you_mean(name, _OPTIONS)} It takes an endpoint and a "
                    "region, and finds keys where AWS's own tools do: in AWS_ACCESS_KEY_ID, AWS_PROFILE or a role."
                )
        name, variables = location.partition("://")[2].partition("/")[0], os.environ
        endpoint = options.get("endpoint") or variables.get("AWS_ENDPOINT_URL_S3") or variables.get("AWS_ENDPOINT_URL")
        if "@" in f"{location}{endpoint}":
            raise InvalidValueError("An S3 location or endpoint cannot hold an @. Give keys in AWS_ACCESS_KEY_ID.")
        if not name or set(location) & set("[]{}*?\\%#,") or location.count(":") > 1:
            raise InvalidValueError("An S3 location is s3://BUCKET/FOLDER, with none of [ ] { } * ? \\ % # , : in it.")
        if endpoint and not str(endpoint).startswith(("http://", "https://")):
            raise InvalidValueError("The S3 endpoint must start with https:// or http://.")
        return cls(name, endpoint, options.get("region") or variables.get("AWS_REGION"))

    def filesystem(self) -> Any:
        """An s3fs client that caches no listings. Raises `SetupError` if s3fs is not installed."""
        try:
            from s3fs import S3FileSystem  # type: ignore[import-untyped]
        except ModuleNotFoundError as error:
            raise SetupError(
                'S3 needs s3fs. Run `pip install s3fs`, or `pip install ".[s3]"` in a lowlevel checkout.'
            ) from error
        keys = self.keys
        return S3FileSystem(
            endpoint_url=self.endpoint,
            client_kwargs={"region_name": self.region},
            # A cached listing would answer for files that other machines have written or deleted since.
            use_listings_cache=False,
            default_block_size=_READ_AHEAD_BYTES,
            # Cloudflare R2 refuses an upload whose parts differ in size.
            fixed_upload_size=True,
            **({"key": keys.access, "secret": keys.secret, "token": keys.token} if keys else {}),
        )

    def resolved(self) -> Bucket:
        """With what ~/.aws/config adds, which not every engine reads."""
        client = self.filesystem().s3.meta
        is_aws = str(urlsplit(client.endpoint_url).hostname).endswith((".amazonaws.com", ".amazonaws.com.cn"))
        endpoint = self.endpoint or (None if is_aws else client.endpoint_url)
        region = self.region or self.filesystem().session.get_config_variable("region")
        # On AWS, each engine can ask for the bucket's region. Elsewhere it must not.
        return evolve(self, endpoint=endpoint, region=region or (endpoint and "us-east-1"))

    def portable(self) -> Bucket:
        """For executors. A machine's role is left for them to take up themselves, as its keys would run out."""
        keys, source = self._current_keys()
        return evolve(self.resolved(), keys=None if source in _MACHINE_ROLES else keys)

    def for_polars(self) -> dict[str, Any]:
        """The keyword arguments with which `scan_parquet` reaches this bucket."""
        bucket = self.resolved()
        options = {
            "aws_endpoint_url": bucket.endpoint,
            "aws_endpoint_url_s3": bucket.endpoint,
            "aws_region": bucket.region,
        }
        if bucket.endpoint and bucket.endpoint.startswith("http://"):
            options["aws_allow_http"] = "true"
        return {"storage_options": _given(options), "credential_provider": self._keys_for_polars}

    def for_deltalake(self) -> dict[str, str]:
        """The `storage_options` with which deltalake reaches this bucket, for the next few minutes."""
        return {**self.for_polars()["storage_options"], **self._keys_for_polars()[0]}

    def as_variables(self) -> dict[str, str]:
        """For a reader that a transform opens itself."""
        return _given({"AWS_ENDPOINT_URL_S3": self.endpoint, "AWS_REGION": self.region})

    def _keys_for_polars(self) -> tuple[dict[str, str], int]:
        keys, _ = self._current_keys()
        named = {"aws_access_key_id": keys.access, "aws_secret_access_key": keys.secret}
        return _given({**named, "aws_session_token": keys.token}), int(time.time()) + _KEYS_LAST_SECONDS

    def _current_keys(self) -> tuple[Keys, str]:
        from fsspec.asyn import sync

        filesystem = self.filesystem()
        filesystem.connect()
        if self.keys:
            return self.keys, "driver"
        found = sync(filesystem.loop, filesystem.session.get_credentials)
        if found is None:
            raise StoreError(f"There are no AWS credentials for the bucket {self.name}.")
        keys = sync(filesystem.loop, found.get_frozen_credentials)
        return Keys(keys.access_key, keys.secret_key, keys.token), found.method


def _given(settings: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in settings.items() if value}
