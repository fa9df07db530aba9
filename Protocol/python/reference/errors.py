"""What can go wrong, each with the exit status that pairsafe gives it."""


class Failure(Exception):
    """The message is for the person: what happened, and what to do."""

    status: int = 1


class Unsupported(Failure):
    """Nothing is damaged, but this computer lacks a library."""


class Usage(Failure):
    status = 2


class WrongSecret(Failure):
    status = 3


class NotFound(Failure):
    status = 4


class Refused(Failure):
    status = 5


class CutOff(Failure):
    status = 6


class Damage(Failure):
    status = 7


class Malformed(Exception):
    """Bytes that break the specification. Whoever knows where they came from turns this into a Failure."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Malformed(otherwise)
