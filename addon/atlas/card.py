"""The card: the flat polygon on which engines draw an impostor. Corners run from -1 to 1 across a cell."""

CARD_CORNERS = 8
CARD_TRIANGLES = [(0, corner, corner + 1) for corner in range(1, CARD_CORNERS - 1)]
# For a sidecar that has no card. `Sidecar.encode` writes these numbers as they are spelled here.
SQUARE_CARD: list[list[float]] = [[1.0, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1]]
