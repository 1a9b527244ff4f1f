"""Read impostor.glsl for the translator that builds Blender's node groups from it.

Nodes cannot branch or repeat, so it takes only this part of GLSL, and raises `Untranslatable` for the rest:

- Types: float, vec2, vec3, and structs of those. An int is a literal or a loop's counter, with no arithmetic.
- Functions: one for each name, defined before their use, with plain parameters and one `return`, at the end.
  A last parameter `float lod` is 0, and a call can only hand it on, as it is or as `floor(lod + 0.5)`: nodes
  choose their own mip level.
- Statements: the declaration of one variable that hides no other name; `=`, `+=`, `-=`, `*=`, `/=`, `++` and
  `--`, also on fields and swizzles; `for (int i = 0; i < 4; i++)` with literal bounds; and `if` and `else` on
  comparisons of literals, counters and the wrapper's constants, joined by `&&`, `||` and `!`.
- Expressions: `+`, `-`, `*`, `/`, fields, swizzles, `float()`, `vec2()`, `vec3()`, the file's own functions,
  the wrapper's lookups, and the functions in built_ins.py. Nothing is read before it has a value.
"""
