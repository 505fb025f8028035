"""All that a program can reach, as a flat table from a name to its shape.

A shape is a word, such as `attribute`, or a signature.
"""

import ast
import contextlib
import dataclasses
import enum
import importlib
import inspect
import io
import re
import textwrap
import typing
from unittest import mock

import typer.main
from pydantic import BaseModel

import webtools_gui as w
from webtools_gui.cli import app
from webtools_gui.mcp.tools import schema_of, tools
from webtools_gui.ui.app import main as window_main

DOCUMENTED = {
    "agent.asking": "ask_aside",
    "agent.events": "Noticed PageObserved RunOpened StatusChanged StepSaved",
}
"""The modules that the manual names, each with the names that it shows there."""

_PROTOCOLS = ("__aenter__", "__aexit__", "__enter__", "__exit__", "__len__", "__iter__", "__bool__")


def surface():
    parts = [_python(), _commands(), _window_flags(), _mcp_tools()]
    return dict(sorted(pair for part in parts for pair in part))


def _python():
    for name in w.__all__:
        yield from _described(name, getattr(w, name))
    for path, names in DOCUMENTED.items():
        module = importlib.import_module(f"webtools_gui.{path}")
        yield path, "module"
        for name in names.split():
            if hasattr(module, name):
                yield from _described(f"{path}.{name}", getattr(module, name))
    for name, kind in _handed_out().items():
        yield from _members(name, kind)


def _handed_out():
    """Classes that the manual uses but never imports, so they may move or be renamed."""
    functions = [w.changes_between, w.diagnose, w.diff_runs, w.search_run, w.Workbench.pending.fget]
    functions += [w.RunView.calls, w.RunView.activity]
    returned = {f"{each.__name__}()": _class_in(typing.get_type_hints(each)["return"]) for each in functions}
    return returned | {"Workbench.breakpoints": type(w.Workbench(store="memory:").breakpoints)}


def _class_in(annotation):
    """`Step`, of `list[Step]` or `Step | None`."""
    return next(iter(typing.get_args(annotation)), annotation)


def _described(name, value):
    if inspect.isclass(value) and _is_ours(value):
        yield name, _constructor(value)
        for base in value.__mro__[1:-1]:
            if base.__name__ in w.__all__ or base.__module__ == "builtins" or base is BaseModel:
                yield f"{name} is a {base.__name__}", "base"
        yield from _members(name, value)
    else:
        yield name, _signature(value) if inspect.isfunction(value) else "value"


def _is_ours(kind):
    return kind.__module__.startswith("webtools_gui")


def _constructor(kind):
    if issubclass(kind, BaseModel):
        fields = kind.model_fields.items()
        return _keywords({name: None if f.is_required() else _literal(f.default) for name, f in fields})
    if issubclass(kind, enum.Enum) or typing.Protocol in kind.__bases__:
        return "class"
    return _signature(kind) if inspect.isfunction(kind.__init__) else "(*args)"


def _members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from ((f"{name} {member.value}", "choice") for member in kind)
        return
    for member in _attributes(kind):
        if not member.startswith("_"):
            yield f"{name}.{member}", "attribute"
    for member in {member for base in filter(_is_ours, kind.__mro__) for member in vars(base)}:
        is_public = member in _PROTOCOLS or not member.startswith(("_", "model_config"))
        if is_public and member not in _attributes(kind):
            value = getattr(kind, member)
            if member in _PROTOCOLS:
                yield f"{name}.{member}", "protocol"
            else:
                yield f"{name}.{member}", _signature(value) if inspect.isroutine(value) else "attribute"


def _attributes(kind):
    """The fields of a class, and what its methods set on `self`."""
    if issubclass(kind, BaseModel):
        return set(kind.model_fields)
    if dataclasses.is_dataclass(kind):
        return {field.name for field in dataclasses.fields(kind)}
    methods = [each for base in filter(_is_ours, kind.__mro__) if (each := vars(base).get("__init__"))]
    trees = [ast.parse(textwrap.dedent(inspect.getsource(each))) for each in methods if _is_ours(each)]
    return {
        node.attr
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    }


class _Verbatim(str):
    __repr__ = str.__str__


def _literal(default):
    is_plain = default is None or (type(default) in (bool, int, float, str) and len(repr(default)) < 40)
    return _Verbatim(repr(default) if is_plain else "...")


def _signature(function):
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.empty if each.default is each.empty else _literal(each.default),
        )
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return ("async " if inspect.iscoroutinefunction(function) else "") + str(inspect.Signature(parameters))


def _keywords(defaults, positional=()):
    """A signature, for what is not a function. A name whose default is None is required."""
    keywords = [name if default is None else f"{name}={default}" for name, default in defaults.items()]
    return f"({', '.join([*positional, *(['*'] if keywords else []), *keywords])})"


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each.param_type_name == "option"]
        positional = [each.name + ("" if each.required else "=...") for each in arguments]
        yield (
            f"webtools {name}",
            _keywords({each.name: None for each in options if each.required}, positional),
        )
        for option in options:
            shape = "flag" if option.is_flag else "repeated option" if option.multiple else "option"
            for flag in (*option.opts, *option.secondary_opts):
                yield f"webtools {name} {flag}", shape


def _window_flags():
    usage = io.StringIO()
    with (
        mock.patch("sys.argv", ["webtools-gui", "--help"]),
        contextlib.redirect_stdout(usage),
        contextlib.suppress(SystemExit),
    ):
        window_main()
    return [(f"webtools-gui {flag}", "flag") for flag in re.findall(r"--[\w-]+", usage.getvalue())]


def _mcp_tools():
    for name, arguments in tools().items():
        yield from _schema(f"mcp {name}", schema_of(arguments))


def _schema(name, schema):
    if properties := schema.get("properties"):
        yield (
            name,
            _keywords({key: None if key in schema.get("required", ()) else "..." for key in properties}),
        )
        for key, each in properties.items():
            yield from _schema(f"{name} {key}", each)
    else:
        yield name, schema.get("type", "any")
    yield from ((f"{name} {choice}", "choice") for choice in schema.get("enum", ()))
    if "items" in schema:
        yield from _schema(f"{name}[]", schema["items"])
