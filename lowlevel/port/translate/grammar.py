"""Every kind of Java syntax that is translated, by its name in tree-sitter's grammar."""

from __future__ import annotations

from lowlevel.port.translate import (
    anonymous,
    assignments,
    blocks,
    calls,
    conversions,
    creation,
    exceptions,
    lambdas,
    literals,
    loops,
    methods,
    names,
    operators,
    statements,
    switches,
)
from lowlevel.port.translate.context import Rules

_MODULES = (
    *(literals, names, operators, conversions, calls, creation, lambdas, anonymous),
    *(blocks, statements, assignments, loops, switches, exceptions, methods),
)
GRAMMAR = Rules(
    {kind: rule for module in _MODULES for kind, rule in module.RULES.expressions.items()},
    {kind: rule for module in _MODULES for kind, rule in module.RULES.statements.items()},
)
