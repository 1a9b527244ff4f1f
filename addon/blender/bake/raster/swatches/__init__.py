"""What GLSL lacks, such as a procedural texture, Cycles works out once on a grid over each triangle.

A bake sees each point from many sides, so that takes far fewer rays than its views would.
"""
