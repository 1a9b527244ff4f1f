"""What an impostor's atlas is: its layout, its maps, and the quality levels at which it is drawn.

The standard library alone is imported here, because the launcher reads settings and sidecars without numpy.
"""
