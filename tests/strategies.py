"""Numbers and arrays for the core's property tests."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays


def numbers(low, high):
    return st.floats(low, high, allow_subnormal=False)


def number_arrays(low, high, shape):
    """Each element is drawn on its own. By default most would share one value."""
    return arrays(float, shape, elements=numbers(low, high), fill=st.nothing())


def rows_of(row, most, least=1):
    """An array of `least` to `most` rows."""
    return st.lists(row, min_size=least, max_size=most).map(np.array)


def directions(*, upwards=False):
    """Unit vectors. They come from whole numbers, so axes and diagonals turn up exactly."""
    whole = st.integers(-1000, 1000)
    vectors = st.tuples(whole, whole, whole.map(abs) if upwards else whole).filter(any)
    return vectors.map(lambda vector: np.array(vector) / np.linalg.norm(vector))
