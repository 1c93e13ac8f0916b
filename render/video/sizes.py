"""How large a clip may be."""

Size = tuple[int, int]
# 4K, either way up. Beyond it H.264 needs level 6, which few players decode.
LARGEST = 4096, 2160


def at_most_4k(size: Size) -> Size:
    """Return `size`, scaled down without stretching if it is beyond the largest."""
    scale = min(1, LARGEST[0] / max(*size, 1), LARGEST[1] / max(min(size), 1))
    return round(size[0] * scale), round(size[1] * scale)
