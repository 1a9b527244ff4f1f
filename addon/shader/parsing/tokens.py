"""Split GLSL into tokens, and word the errors about them."""

import re
from typing import NamedTuple

# Only blanks and comments are skipped: any unknown character is a token. A backslash continues a comment.
_TOKEN = re.compile(
    r"(?P<blank>\s+|//.*(?<!\\)$|/\*[\s\S]*?\*/)"
    r"|#[ \t]*\w*|\.?\d(?:[eE][+-]|[\w.])*|\w+|//|/\*|\+\+|--|&&|\|\||\^\^|<<|>>|[-+*/%<>=!&|^]=|.",
    re.MULTILINE,
)
_END = "the end of the file"
_CONSTRUCTS = {
    "a loop other than `for`": "while do",
    "a jump": "break continue discard",
    "a switch": "switch case default",
    "a ternary": "? :",
    "an array or an index": "[ ]",
    "a qualifier": "in out inout const uniform varying attribute layout precision highp mediump lowp flat",
    "an integer or bit operator": "% %= & &= | |= ^ ^= ^^ ~ << >>",
    "a type that nodes lack": "void bool true false uint double vec4 mat2 mat3 mat4 ivec2 ivec3 ivec4 "
    "uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 sampler2D",
    "a comment that is continued or not closed": "// /*",
}
_CONSTRUCT_OF = {token: construct for construct, tokens in _CONSTRUCTS.items() for token in tokens.split()}


class Untranslatable(Exception):
    """The shader uses a part of GLSL that cannot become nodes. It is a fault of ours, not of the user's."""


class _Token(NamedTuple):
    text: str
    line: int


class Tokens:
    def __init__(self, source: str) -> None:
        self.function: str | None = None  # the one that is being read, for errors
        self._tokens, self._at, line = list[_Token](), 0, 1
        for match in _TOKEN.finditer(source):
            if match["blank"]:
                line += match[0].count("\n")
            else:
                self._tokens.append(_Token(match[0], line))
        self._tokens.append(_Token(_END, line))

    @property
    def next(self) -> str:
        """The token that `take` will give."""
        text, line = self._tokens[self._at]
        construct = "a preprocessor line" if text.startswith("#") else _CONSTRUCT_OF.get(text)
        if construct:
            raise self._refusal_at(line, f"{construct} (`{text}`)")
        return text

    @property
    def is_at_end(self) -> bool:
        return self.next == _END

    def take(self) -> str:
        if self.is_at_end:
            raise self.refusal("a file that ends too soon")
        self._at += 1
        return self._tokens[self._at - 1].text

    def accept(self, *choices: str) -> str | None:
        """Take the next token if it is one of these."""
        return self.take() if self.next in choices else None

    def require(self, *texts: str, otherwise: str | None = None) -> None:
        """Take these tokens in turn. `otherwise` names the construct that any others would make."""
        for text in texts:
            if (found := self.take()) != text:
                raise self.refusal(otherwise or f"`{found}` in place of `{text}`")

    def name(self) -> str:
        if not (text := self.take()).isidentifier():
            raise self.refusal(f"`{text}` in place of a name")
        return text

    def refusal(self, construct: str) -> Untranslatable:
        """At the line of the last token that was taken."""
        return self._refusal_at(self._tokens[max(self._at - 1, 0)].line, construct)

    def _refusal_at(self, line: int, construct: str) -> Untranslatable:
        place = f"Line {line}, in {self.function}" if self.function else f"Line {line}"
        return Untranslatable(f"{place}: cannot translate {construct} into nodes.")
