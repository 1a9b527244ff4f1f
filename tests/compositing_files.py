"""Readers of After Effects' keyframe data, Nuke scripts and Fusion tools, independent of the writers."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple


class Curve(NamedTuple):
    keys: dict  # frame: value
    held: frozenset = frozenset()  # the frames of keys whose value lasts until the next

    def at(self, frame):
        frames = sorted(self.keys)
        index = bisect_right(frames, frame)
        before, after = frames[max(index - 1, 0)], frames[min(index, len(frames) - 1)]
        if before == after or before in self.held:
            return self.keys[before]
        return self.keys[before] + (self.keys[after] - self.keys[before]) * (frame - before) / (
            after - before
        )


def read_after_effects(text):
    """The header's numbers, and for each layer a curve for each column of each property."""
    first, *lines, last = text.strip().splitlines()
    assert re.fullmatch(r"Adobe After Effects \d\.0 Keyframe Data", first) and last == "End of Keyframe Data"
    header, layers, columns = {}, [], None
    for line in filter(None, lines):
        cells = line.strip("\t").split("\t")
        if line == "Layer":
            layers.append({})
        elif not line.startswith("\t"):
            layers = layers or [{}]
            columns = layers[-1]["/".join(cells)] = []
        elif columns is None:
            header[cells[0]] = float(cells[1])
        elif cells[0] == "Frame":
            columns += [Curve({}) for _ in cells[1:]]
        else:
            for curve, value in zip(columns, cells[1:], strict=True):
                curve.keys[int(cells[0])] = float(value)
    return header, layers


def tcl_commands(text):
    """The words of each line. Braces and quotes make one word of what they hold."""
    commands, at = [[]], 0
    while token := re.compile(r'\n|"((?:\\.|[^"\\])*)"|(\{)|\S+', re.S).search(text, at):
        word, at, depth = token[0] if token[1] is None else token[1], token.end(), bool(token[2])
        while depth:
            brace = re.compile(r"\\.|[{}]", re.S).search(text, at)
            depth, at = depth + {"{": 1, "}": -1}.get(brace[0], 0), brace.end()
            word = None if depth else text[token.end() : at - 1]
        if token[0] == "\n":
            commands.append([])
        else:
            commands[-1].append(word)
    return list(filter(None, commands))


def tcl_list(text):
    return [word for command in tcl_commands(text) for word in command]


def read_nuke(text):
    """Each node's class and knobs."""
    nodes = (command for command in tcl_commands(text) if len(command) == 2 and command[0][0].isupper())
    return [(kind, {knob[0]: knob[-1] for knob in tcl_commands(body)}) for kind, body in nodes]


def nuke_curve(text):
    """By Foundry's "Curve serialisation format". A key without a frame repeats the last step."""
    name, *words = text.split()
    assert name == "curve"
    keys, held, kind, frame, step, given = {}, set(), "S", -1, 1, None
    for word in words:
        if word in ("K", "L", "S", "R", "C"):
            kind = word
        elif word[0] == "x":
            given = float(word[1:])
        elif not word[0].isalpha():
            step = given - frame if given is not None and keys else step
            frame, given = frame + step if given is None else given, None
            keys[frame] = float(word)
            if kind == "K":
                held.add(frame)
    return Curve(keys, frozenset(held))


def nuke_tracks(knob):
    """The rows of a Tracker4, by the names of their columns."""
    sizes, columns, rows = map(tcl_list, tcl_list(knob))
    assert [len(columns), len(rows)] == list(map(int, sizes[1:]))
    return [dict(zip((column.split()[3] for column in columns), tcl_list(row), strict=True)) for row in rows]


_LUA_TOKEN = re.compile(
    r'\s*(?:--[^\n]*\s*)*("(?:\\.|[^"\\\n])*"|\[\[.*?\]\]|-?[\d.]+(?:e[-+]?\d+)?|[A-Za-z_][\w.]*(?:\(\))?|\S)',
    re.S,
)


def read_fusion(text):
    """A table is a dict: its class under "", and values without a key under 1, 2 and so on."""
    tokens = _LUA_TOKEN.findall(text)[::-1]

    def value():
        token = tokens.pop()
        if token == "{":
            return table()
        if token[0] in '"[':
            return re.sub(r"\\(.)", lambda found: {"n": "\n"}.get(found[1], found[1]), token[1:-1])
        if token in ("true", "false", "nil"):
            return token == "true"
        return {"": token, **value()} if token[0].isalpha() else float(token)

    def table():
        fields, unnamed = {}, 0
        while tokens[-1] != "}":
            if tokens[-1] == "[":
                _, key, _, _ = tokens.pop(), value(), tokens.pop(), tokens.pop()
            elif tokens[-2] == "=":
                key, _ = tokens.pop(), tokens.pop()
            else:
                key = unnamed = unnamed + 1
            assert key not in fields, key
            fields[key] = value()
            if tokens[-1] != "}":
                assert tokens.pop() in ",;"
        tokens.pop()
        return fields

    tools = value()["Tools"]
    assert not tokens
    return {name: tool for name, tool in tools.items() if name}


def fusion_input(tools, tool, name):
    """A number's curve, or the two of a point."""
    source = tools[tools[tool]["Inputs"][name]["SourceOp"]]
    if source[""] == "XYPath":
        return [fusion_input(tools, tools[tool]["Inputs"][name]["SourceOp"], axis) for axis in "XY"]
    assert source[""] == "BezierSpline"
    keys = source["KeyFrames"]
    frames = sorted(keys)
    held = (before for before, frame in pairwise(frames) if "StepIn" in keys[frame].get("Flags", ()))
    return Curve({frame: keys[frame][1] for frame in frames}, frozenset(held))
