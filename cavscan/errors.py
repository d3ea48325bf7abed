"""Errors that a user can act on. The command line prints each as one message, without a traceback."""


class CavscanError(Exception):
    """Base of every error that cavscan raises on purpose."""


class UsageError(CavscanError):
    """The options contradict one another or name something that does not exist."""


class InputError(CavscanError):
    """An input breaks its format or a stated limit."""

    def __init__(self, cause: str, path: object = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + cause)


class OutputError(CavscanError):
    """An output cannot be written where it was asked for."""


class DictionaryError(CavscanError):
    """A dictionary is damaged, too new, or does not fit another one."""


class ModelError(CavscanError):
    """The model's weights are missing, or are not those that the dictionary was trained with."""


class MissingExtraError(CavscanError):
    """A feature needs a package that the base install leaves out."""

    def __init__(self, feature: str, package: str) -> None:
        super().__init__(f"{feature} needs the {package} package: pip install {package}")
