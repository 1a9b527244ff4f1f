"""Unreal's Python API, from the stubs that its editor generates and PyPI's `unreal-stub` publishes."""

import ast
import inspect
import re
import sys
from functools import cache
from textwrap import dedent

from octaview.launcher.provision import cached, run_step

# 0.1 names no version. It has the Substrate of 5.4, and none of the classes that 5.5 added.
RELEASES = {"5.4": "0.1", "5.5": "0.2.1", "5.6": "0.3"}


@cache
def stub(version):
    requirement = f"unreal-stub=={RELEASES[version]}"

    def install(folder):
        options = ("--quiet", "--no-deps", "--no-compile", f"--target={folder}")
        run_step([sys.executable, "-m", "pip", "install", *options, requirement])

    folder = cached(f"unreal-stub-{version}", [requirement], install)
    return Stub((folder / "unreal/unreal.py").read_text(encoding="utf-8"))


class Stub:
    """It is far too long to parse whole."""

    def __init__(self, text):
        self.functions = text
        self.classes = {re.match(r"\w+", piece)[0]: piece for piece in text.split("\nclass ")[1:]}
        self._search, self.signature = cache(self._search), cache(self.signature)

    def base(self, name):
        found = re.match(r"\w+\((\w+)\)", self.classes[name])
        return found[1] if found and found[1] in self.classes else None

    def _search(self, name, pattern):
        while name:
            if found := re.search(pattern, self.classes[name], re.M):
                return found
            name = self.base(name)
        return None

    def has_member(self, enum, member):
        return bool(self._search(enum, rf"^    {member}: "))

    def editor_property(self, name, key):
        """Its type and whether it can be set, or None."""
        found = self._search(name, rf"^    - ``{key}`` \((.*?)\):  \[(Read-\w+)\]")
        return found and (found[1], found[2] == "Read-Write")

    def signature(self, name, method):
        """Less `self`, with annotations as text. Without a class's name, of the module's own function."""
        pattern = rf"^{'    ' if name else ''}def {method}\(.*:$"
        found = self._search(name, pattern) if name else re.search(pattern, self.functions, re.M)
        if not found:
            return None
        arguments = ast.parse(dedent(found[0]) + " ...").body[0].args
        named, empty = arguments.args[bool(name) :], inspect.Parameter.empty
        defaults = [empty] * (len(named) - len(arguments.defaults)) + [None] * len(arguments.defaults)
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            inspect.Parameter(each.arg, kind, default=default, annotation=ast.unparse(each.annotation))
            for each, default in zip(named, defaults, strict=True)
        )
