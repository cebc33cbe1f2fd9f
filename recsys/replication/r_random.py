"""R's `set.seed(seed); sample(1:n, size)`, as in R 3.6 and later."""

import numpy as np

from recsys.errors import check_number


def r_sample(n: int, size: int, seed: int) -> np.ndarray:
    """Return `size` different numbers from 1 to `n`, the very ones that R draws."""
    check_number("n", n, 1, 2**15, whole=True)  # past this, R joins several draws
    check_number("size", size, 0, n, whole=True)
    state, key = int(seed) % 2**32, []
    for _ in range(50 + 625):
        state = (69069 * state + 1) % 2**32
        key.append(state)
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(key[-624:], np.uint32), "pos": 624},
    }
    pool, drawn = list(range(1, n + 1)), []
    for left in range(n, n - size, -1):
        index = left
        while index >= left:
            index = (int(twister.random_raw()) >> 16) % 2 ** (left - 1).bit_length()
        drawn.append(pool[index])
        pool[index] = pool[left - 1]
    return np.array(drawn)
