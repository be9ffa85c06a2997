"""Every error that lowlevel raises, sorted by what the caller should do next."""


class LowLevelError(Exception):
    """The base class of every error that lowlevel raises."""


# Fix the code.


class ContractError(LowLevelError):
    """The code asked for something that the contract refuses. Nothing was committed."""


class TransformTypeError(LowLevelError, TypeError):
    """A transform's signature, or a value that it handed over, has the wrong type."""


class TransformKeyError(LowLevelError, KeyError):
    """A declaration names a parameter or a profile that does not exist."""

    # KeyError would show the message as a quoted repr.
    __str__ = Exception.__str__


class PipelineError(LowLevelError):
    """The pipeline is invalid, as with a cycle or a missing input. No job has run."""


# Fix the data or the arguments.


class InvalidValueError(LowLevelError, ValueError):
    """A name, path, setting or file is malformed or past a limit."""


class ArgumentError(InvalidValueError):
    """An argument or an option is wrong, whatever the data. A command exits with 2 for it."""


class SchemaMismatchError(LowLevelError, ValueError):
    """Rows do not fit the table that they were meant for. Nothing was committed."""


class CheckError(LowLevelError):
    """A check of `context.check` found offending rows. Nothing was committed."""


class NotFoundError(LowLevelError, LookupError):
    """No such store, dataset, branch or transaction."""


class PathNotFoundError(NotFoundError, FileNotFoundError):
    """No such logical path in this view or range."""


class SweptError(LowLevelError):
    """The files of this point in history were freed by `gc`."""


# Try again.


class ConflictError(LowLevelError):
    """Someone else committed first. Nothing was committed."""


class JobTimeoutError(LowLevelError, TimeoutError):
    """A job ran past its maximum duration. Nothing was committed."""


# Fix the environment.


class SetupError(LowLevelError):
    """Something must be installed or configured: Java, an extra, a project file."""


class ProjectImportError(SetupError):
    """Importing the project's code raised an error. Only a command wraps it in this."""


class StoreError(LowLevelError):
    """The catalog or a data file could not be read or written."""


class UnavailableError(StoreError):
    """The catalog or the data files could not be reached, or stayed locked. Trying again may help."""


class CommitUnknownError(StoreError):
    """The catalog connection was lost during a commit that may have succeeded. Check the log before resending data."""
