"""A clip is at most 4K, either way up. Few players can decode H.264 that is larger."""

Size = tuple[int, int]
LARGEST = 4096, 2160


def at_most_4k(size: Size) -> Size:
    """Return `size`, scaled down without stretching if it is beyond the largest."""
    scale = min(1, LARGEST[0] / max(*size, 1), LARGEST[1] / max(min(size), 1))
    return round(size[0] * scale), round(size[1] * scale)
