def window() -> None:
    raise NotImplementedError
