"""Turns Java transforms into Python, and checks a port against the running Java."""

from lowlevel.port.checking import Verdict, check, compile_java, ported_transforms
from lowlevel.port.findings import Finding
from lowlevel.port.porting import Port, port

__all__ = ["Finding", "Port", "Verdict", "check", "compile_java", "port", "ported_transforms"]
