"""The names that `lowlevel` exports. docs/reference.md is generated from them."""

from lowlevel.contract.baselines import InputPosition
from lowlevel.contract.enums import (
    DataFrameModificationType,
    FilesModificationType,
    IncrementalOptions,
    ModificationType,
    ReadRange,
    Removal,
    SchemaModificationType,
    TransactionType,
    WriteMode,
)
from lowlevel.contract.errors import (
    ArgumentError,
    CheckError,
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
    UnavailableError,
)
from lowlevel.contract.formats import DatasetFormatSettings, FormatSettingsBuilder
from lowlevel.contract.inputs import InputStatus
from lowlevel.contract.outcomes import Check, ErrorKind, JobStatus
from lowlevel.declare.builders import HighLevelBuilder, HighLevelTransform, LowLevelBuilder, LowLevelTransform
from lowlevel.declare.decorators import compute, max_allowed_duration, transform_profiles, use_incremental_options
from lowlevel.declare.markers import Input, Output
from lowlevel.declare.pipeline import Pipeline, PipelineDefiner, Transforms
from lowlevel.declare.transforms import Transform
from lowlevel.engines.protocol import Frame
from lowlevel.engines.sanitize import sanitize_schema_for_parquet
from lowlevel.job.context import TransformContext
from lowlevel.job.file_reading import FoundryFiles, PortableFile, PortableFiles, ReadOnlyLogicalFileSystem
from lowlevel.job.file_writing import WriteOnlyLogicalFileSystem
from lowlevel.job.inputs import FoundryInput, StagedView
from lowlevel.job.outputs import DataFrameWriter, FoundryOutput
from lowlevel.job.workspace import Activity
from lowlevel.runtime.building import build
from lowlevel.runtime.events import JobProgress, Listener
from lowlevel.runtime.forecast import PlannedJob, plan
from lowlevel.runtime.planning import JobPlan
from lowlevel.runtime.project import Project
from lowlevel.runtime.results import BuildResult, JobResult
from lowlevel.store.branching import DeletedBranch
from lowlevel.store.consumers import Consumer
from lowlevel.store.copying import Copied
from lowlevel.store.dataset import Dataset
from lowlevel.store.diffing import ColumnChange, Diff
from lowlevel.store.dropping import Dropped
from lowlevel.store.handles import ArrowHandle, TableHandle
from lowlevel.store.promoting import Promotion
from lowlevel.store.records import InputRecord, JobRecord, OutputRecord, Run, Size, Transaction
from lowlevel.store.rolling_back import Move, Rollback
from lowlevel.store.store import DatasetSummary, Store
from lowlevel.store.transactions import OpenTransaction
from lowlevel.store.upkeep.checking import Damage, DamageError
from lowlevel.store.upkeep.compaction import Compaction
from lowlevel.store.upkeep.garbage import Collected
from lowlevel.store.upkeep.retention import Retention
from lowlevel.store.view import FileInfo, View

__all__ = [
    "Activity",
    "ArgumentError",
    "ArrowHandle",
    "BuildResult",
    "Check",
    "CheckError",
    "Collected",
    "ColumnChange",
    "CommitUnknownError",
    "Compaction",
    "ConflictError",
    "Consumer",
    "ContractError",
    "Copied",
    "Damage",
    "DamageError",
    "DataFrameModificationType",
    "DataFrameWriter",
    "Dataset",
    "DatasetFormatSettings",
    "DatasetSummary",
    "DeletedBranch",
    "Diff",
    "Dropped",
    "ErrorKind",
    "FileInfo",
    "FilesModificationType",
    "FormatSettingsBuilder",
    "FoundryFiles",
    "FoundryInput",
    "FoundryOutput",
    "Frame",
    "HighLevelBuilder",
    "HighLevelTransform",
    "IncrementalOptions",
    "Input",
    "InputPosition",
    "InputRecord",
    "InputStatus",
    "InvalidValueError",
    "JobPlan",
    "JobProgress",
    "JobRecord",
    "JobResult",
    "JobStatus",
    "JobTimeoutError",
    "Listener",
    "LowLevelBuilder",
    "LowLevelError",
    "LowLevelTransform",
    "ModificationType",
    "Move",
    "NotFoundError",
    "OpenTransaction",
    "Output",
    "OutputRecord",
    "PathNotFoundError",
    "Pipeline",
    "PipelineDefiner",
    "PipelineError",
    "PlannedJob",
    "PortableFile",
    "PortableFiles",
    "Project",
    "Promotion",
    "ReadOnlyLogicalFileSystem",
    "ReadRange",
    "Removal",
    "Retention",
    "Rollback",
    "Run",
    "SchemaMismatchError",
    "SchemaModificationType",
    "SetupError",
    "Size",
    "StagedView",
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
    "Transforms",
    "UnavailableError",
    "View",
    "WriteMode",
    "WriteOnlyLogicalFileSystem",
    "build",
    "compute",
    "max_allowed_duration",
    "plan",
    "sanitize_schema_for_parquet",
    "transform_profiles",
    "use_incremental_options",
]
