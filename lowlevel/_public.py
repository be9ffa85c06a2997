"""The names that `lowlevel` exports."""

from lowlevel.contract.enums import (
    DataFrameModificationType,
    FilesModificationType,
    IncrementalOptions,
    ModificationType,
    ReadRange,
    SchemaModificationType,
    TransactionType,
    WriteMode,
)
from lowlevel.contract.errors import (
    CommitUnknownError,
    ConflictError,
    ContractError,
    InvalidValueError,
    JobTimeoutError,
    LowLevelError,
    NotFoundError,
    PathNotFoundError,
    PipelineError,
    SchemaMismatchError,
    SetupError,
    StoreError,
    SweptError,
    TransformKeyError,
    TransformTypeError,
)
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.declare.builders import HighLevelTransform, LowLevelTransform
from lowlevel.declare.decorators import compute, max_allowed_duration, transform_profiles, use_incremental_options
from lowlevel.declare.markers import Input, Output
from lowlevel.declare.pipeline import Pipeline, PipelineDefiner
from lowlevel.declare.transforms import Transform
from lowlevel.engines.sanitize import sanitize_schema_for_parquet
from lowlevel.job.context import TransformContext
from lowlevel.job.file_reading import FoundryFiles, PortableFile, PortableFiles, ReadOnlyLogicalFileSystem
from lowlevel.job.file_writing import WriteOnlyLogicalFileSystem
from lowlevel.job.inputs import FoundryInput
from lowlevel.job.outputs import DataFrameWriter, FoundryOutput
from lowlevel.runtime.building import build
from lowlevel.runtime.events import Listener
from lowlevel.runtime.results import BuildResult, JobResult, JobStatus
from lowlevel.store.dataset import Dataset
from lowlevel.store.handles import TableHandle
from lowlevel.store.records import Transaction
from lowlevel.store.store import Store
from lowlevel.store.upkeep.checking import DamageError

__all__ = [
    "BuildResult",
    "CommitUnknownError",
    "ConflictError",
    "ContractError",
    "DamageError",
    "DataFrameModificationType",
    "DataFrameWriter",
    "Dataset",
    "DatasetFormatSettings",
    "FilesModificationType",
    "FoundryFiles",
    "FoundryInput",
    "FoundryOutput",
    "HighLevelTransform",
    "IncrementalOptions",
    "Input",
    "InvalidValueError",
    "JobResult",
    "JobStatus",
    "JobTimeoutError",
    "Listener",
    "LowLevelError",
    "LowLevelTransform",
    "ModificationType",
    "NotFoundError",
    "Output",
    "PathNotFoundError",
    "Pipeline",
    "PipelineDefiner",
    "PipelineError",
    "PortableFile",
    "PortableFiles",
    "ReadOnlyLogicalFileSystem",
    "ReadRange",
    "SchemaMismatchError",
    "SchemaModificationType",
    "SetupError",
    "Store",
    "StoreError",
    "SweptError",
    "TableHandle",
    "Transaction",
    "TransactionType",
    "Transform",
    "TransformContext",
    "TransformKeyError",
    "TransformTypeError",
    "WriteMode",
    "WriteOnlyLogicalFileSystem",
    "build",
    "compute",
    "max_allowed_duration",
    "sanitize_schema_for_parquet",
    "transform_profiles",
    "use_incremental_options",
]
