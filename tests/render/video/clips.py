import av
import numpy as np


def decode(path):
    """Each frame's time, and the frames as RGB arrays."""
    with av.open(str(path)) as container:
        frames = [
            (frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)
        ]
    return [time for time, _ in frames], [pixels.astype(np.int16) for _, pixels in frames]


def duration(path):
    with av.open(str(path)) as container:
        return container.duration / av.time_base


def difference(pixels, other):
    return np.abs(pixels - other).mean()
