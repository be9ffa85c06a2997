"""Wraps a compiled Java transform as an ordinary Python one, so that the same runtime applies every rule to both."""

from __future__ import annotations

import inspect
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame

from lowlevel import (
    DatasetFormatSettings,
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    LowLevelError,
    Output,
    ReadRange,
    TransformContext,
    WriteMode,
    WriteOnlyLogicalFileSystem,
    compute,
    use_incremental_options,
)
from lowlevel.contract.formats import FORMATS
from lowlevel.declare.transforms import Transform, bind
from lowlevel.port.checks.compiling import Classes


class JavaError(LowLevelError):
    """The Java code threw an exception."""


def java_transforms(classes: Classes, on_fault: Callable[[str], None]) -> list[Transform]:
    discovery = classes.create("lowlevel.check.Discovery")
    for name in classes.names:
        try:
            with _java_errors():
                discovery.search(name)
        except JavaError as error:
            on_fault(f"{name} could not be set up: {error}")
    return [_wrap(classes, binding) for binding in discovery.found()]


def _wrap(classes: Classes, binding: Any) -> Transform:
    markers: dict[str, Any] = {name: Annotated[FoundryInput, Input(path)] for name, path in binding.inputs().items()}
    markers |= {name: Annotated[FoundryOutput, Output(path)] for name, path in binding.outputs().items()}
    # A Java parameter may have a name that Python does not allow, such as `in`.
    names = {f"dataset_{index}": name for index, name in enumerate(markers)}

    def run(context: TransformContext, **datasets: Any) -> None:
        with tempfile.TemporaryDirectory(prefix="lowlevel-check-") as scratch:
            job = _Job(context, {names[key]: dataset for key, dataset in datasets.items()}, Path(scratch))
            job.run(classes.create("lowlevel.check.Job"), binding)

    annotations = {"context": TransformContext} | {key: markers[name] for key, name in names.items()}
    parameters = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=each) for key, each in annotations.items()
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__name__ = binding.name()
    options = use_incremental_options(*(IncrementalOptions[name] for name in binding.options()))
    return bind(options(compute(run)))


@contextmanager
def _java_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        thrown = error.java_exception
        while thrown.getCause() is not None:
            thrown = thrown.getCause()
        places = (frame.toString() for frame in thrown.getStackTrace())
        own = next((place for place in places if not place.startswith(("java.", "scala.", "org.apache.", "jdk."))), "")
        raise JavaError(f"{thrown.toString()}\n  at {own}" if own else thrown.toString()) from error


class _Job:
    """Answers the questions of `lowlevel.check.Job`. Each is a method here, by the same name."""

    def __init__(self, context: TransformContext, datasets: Mapping[str, Any], scratch: Path) -> None:
        self._context, self._datasets, self._scratch = context, datasets, scratch
        self._spark = context.spark_session()
        self._written: list[tuple[Path, WriteOnlyLogicalFileSystem]] = []

    def run(self, job: Any, binding: Any) -> None:
        job.start(binding)
        try:
            with _java_errors():
                while question := list(job.next()):
                    job.answer(getattr(self, question[0])(*question[1:]))
        finally:
            job.stop()
        for folder, files in self._written:
            for name in sorted(folder.glob("*.path")):
                with name.with_suffix(".data").open("rb") as data, files.open(name.read_bytes().decode()) as target:
                    shutil.copyfileobj(data, target)

    def parameters(self) -> dict[str, Any]:
        return dict(self._context.parameters())

    def session(self) -> Any:
        return self._spark._jsparkSession

    def table_type(self, name: str) -> str:
        return str(self._datasets[name].as_dataframe().modification_type().name)

    def files_type(self, name: str) -> str:
        return str(self._datasets[name].as_files().modification_type().name)

    def read_table(self, name: str, part: str) -> Any:
        return self._datasets[name].as_dataframe().read_for_range(ReadRange[part])._jdf

    def read_files(self, name: str, part: str) -> dict[str, str]:
        files, folder = self._datasets[name].as_files().get_file_system(ReadRange[part]), self._new_folder()
        copies = {path: folder / str(index) for index, path in enumerate(files.list_all_files())}
        for path, copy in copies.items():
            with files.open(path) as data, copy.open("wb") as target:
                shutil.copyfileobj(data, target)
        return {path: str(copy) for path, copy in copies.items()}

    def write_table(self, name: str, frame: Any, layout: Any, mode: str) -> None:
        writer = self._datasets[name].get_dataframe_writer(DataFrame(frame, self._spark))
        if len(layout):
            settings = DatasetFormatSettings.builder()
            for method, *arguments in layout:
                is_unknown = method == "format" and arguments[0].lower() not in FORMATS
                settings = getattr(settings, method)(*(["parquet"] if is_unknown else arguments))
            writer.set_format_settings(settings.build())
        writer.write(WriteMode[mode])

    def write_files(self, name: str, mode: str) -> str:
        self._written.append((self._new_folder(), self._datasets[name].get_file_system(WriteMode[mode])))
        return str(self._written[-1][0])

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))
