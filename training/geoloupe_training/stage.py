"""The description of one training run."""

from dataclasses import dataclass

from .spec import NetSpec


@dataclass(frozen=True)
class Feed:
    """One stream of crops."""

    source: str
    share: float
    category: str
    """Whose objects and decoys the crops are centred on."""
    on_objects: float = 0.0
    on_decoys: float = 0.0
    """The shares of crops centred on each. The rest fall anywhere."""
    pasted: float = 0.0
    """The share of crops that get an object, or a look-alike, laid over them."""
    free_of: tuple[str, ...] = ()
    """Categories that the source is not labelled for, but is taken to lack."""
    zoom: float = 1.0
    """Under 1, objects appear smaller than they are at the net's resolution."""
    group: str | None = None
    """Keeps only this group of the source's images."""
    outlined_only: bool = False
    """Keeps only the images that `labels/` covers for the category."""


@dataclass(frozen=True)
class Lesson:
    """An earlier stage's finds: labels where an image has none, and decoys where it has."""

    teacher: str
    source: str
    categories: tuple[str, ...]
    images: int | None = None
    """At most this many of the source's images, evenly spread."""


@dataclass(frozen=True)
class Stage:
    name: str
    net: NetSpec
    steps: int
    learning_rate: float
    feeds: tuple[Feed, ...]
    start_from: str | None = None
    """An earlier stage, whose weights are taken wherever their shapes fit."""
    model_labels: bool = True
    """Whether `labels/` is laid over the public labels."""
    lessons: tuple[Lesson, ...] = ()
    donors: tuple[Feed, ...] = ()
    """Where pasted objects come from."""
    painted: float = 0.0
    """The share of pastes that are painted instead of cut from a donor."""
    hue_spread: float = 0.25
