"""Checks against the Bot API's machine-readable description, when a copy lies beside the repository."""

import json
from functools import cache
from pathlib import Path

from tests.stand_in.refusals import require

SPECIFICATION = Path(__file__).resolve().parents[3] / "shared" / "telegram" / "api.json"
_PLAIN = {"Integer": (int,), "Float": (int, float), "String": (str,), "Boolean": (bool,)}


@cache
def _specification():
    return json.loads(SPECIFICATION.read_bytes()) if SPECIFICATION.exists() else None


def check_request(method, parameters):
    """Stricter than Telegram in one way: an unknown parameter, which it would ignore, is refused."""
    if specification := _specification():
        problem = _fields_problem(parameters, specification["methods"][method], method)
        require(problem is None, problem)


def type_problem(value, name, path=""):
    """Why `value` is not of the named Bot API type, or None if it is."""
    mismatch = f"{path} must be of type {name}"
    if name in _PLAIN:
        return None if type(value) in _PLAIN[name] else mismatch
    if name == "InputFile":
        return None if isinstance(value, tuple) else mismatch
    if name.startswith("Array of "):
        if not isinstance(value, list):
            return mismatch
        return next(filter(None, (type_problem(item, name.removeprefix("Array of "), path) for item in value)), None)
    described = _specification()["types"][name]
    if "subtypes" in described:
        return _union_problem(value, described["subtypes"], path)
    return _fields_problem(value, described, path) if isinstance(value, dict) else mismatch


def _union_problem(value, names, path):
    problems = [type_problem(value, name, path) for name in names]
    return problems[0] if all(problems) else None


def _fields_problem(value, described, path):
    fields = {field["name"]: field for field in described.get("fields", [])}
    if unknown := value.keys() - fields.keys():
        return f"{path} has no field {min(unknown)}"
    for name, field in fields.items():
        if name not in value:
            if field["required"]:
                return f"{path}.{name} is required"
        elif problem := _union_problem(value[name], field["types"], f"{path}.{name}"):
            return problem
    return None
