"""What can go wrong outside. Messages are plain words for the operator, and never hold a credential."""


class FeedError(Exception):
    """A feed, page or file that cannot be read."""


class RefusedError(FeedError):
    """We may not have it, so asking again will not help."""


class BusyError(FeedError):
    """The server asked us to come back later."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds
