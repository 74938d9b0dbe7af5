"""What `identify`, `census` and `search` answer. The names are those of the program's JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from . import _native
from .tables import Row, objects_table


@dataclass(frozen=True)
class Identity:
    """What kind of pattern something is. A figure that does not apply is None.

    `kind` is "still-life", "oscillator", "spaceship", "gun", "puffer", "settles", "dies" or
    "unknown". `generation` is when it starts to repeat, settles or dies.
    """

    kind: str
    period: int | None
    dx: int | None
    dy: int | None
    generation: int | None
    apgcode: str | None
    name: str | None
    speed: str | None
    heat: float | None
    volatility: float | None
    min_population: int | None
    max_population: int | None
    mod: int | None
    box: list[int] | None
    strict_volatility: float | None
    min_rule: str | None
    max_rule: str | None
    proved: bool
    reason: str | None

    def __repr__(self) -> str:
        known = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"Identity({', '.join(known)})"


@dataclass(frozen=True)
class Object:
    """One kind of object in a census."""

    apgcode: str
    name: str | None
    count: int


@dataclass(frozen=True)
class Census:
    """The objects that a pattern settles into, the commonest first.

    `settled` is the generation at which it did. If that is None, `reason` says why.
    """

    settled: int | None
    reason: str | None
    population: int
    objects: tuple[Object, ...]
    # The objects are pictured under this rule, which the JSON does not hold.
    _rule: str | None = field(default=None, repr=False, compare=False)

    @staticmethod
    def from_json(text: str) -> Census:
        """Reads what `emberlife census --json` prints."""
        fields = json.loads(text)
        objects = tuple(Object(**found) for found in fields["objects"])
        return Census(fields["settled"], fields["reason"], fields["population"], objects)

    def _repr_html_(self) -> str:
        if self.settled is None:
            title = f"Not settled: {self.reason}"
        else:
            title = f"Settled at generation {self.settled:,}, with population {self.population:,}"
        rows: list[Row] = [
            (found.apgcode, [found.name or "", found.count]) for found in self.objects
        ]
        return objects_table(title, ["Name", "Count"], rows, self._rule)


@dataclass(frozen=True)
class Find:
    """One kind of object in a haul, with the first soup that made it.

    `soup` is an address that `Pattern` opens, if the soups are Catagolue's.
    """

    apgcode: str
    name: str | None
    count: int
    seed: int
    soup: str | None = None


@dataclass(frozen=True)
class Record:
    """A soup that stands out, with the generations that it took to settle and its cells then."""

    seed: int
    lifespan: int
    population: int
    soup: str | None = None


@dataclass(frozen=True)
class UnsettledSeed:
    """A soup that had not settled when its generations ran out."""

    seed: int
    soup: str | None = None


@dataclass(frozen=True)
class Haul:
    """What a search found. Hauls of different seeds can be added with `+`.

    `unsettled` counts the soups that did not settle, and `unsettled_seeds` has the first of them.
    """

    rule: str
    density: float
    symmetry: str | None
    soups: int
    unsettled: int
    longest: tuple[Record, ...]
    diehards: tuple[Record, ...]
    largest: tuple[Record, ...]
    objects: tuple[Find, ...]
    _json: str = field(repr=False, compare=False)
    # The default serves the pickles of releases that lacked this field.
    unsettled_seeds: tuple[UnsettledSeed, ...] = ()

    @staticmethod
    def from_json(text: str) -> Haul:
        """Reads what `emberlife search --json` prints, or a file of its `--haul`."""
        # This brings an older haul up to date, and refuses any other text with the cause.
        text = _native.read_haul(text)
        fields = json.loads(text)

        def records(name: str) -> tuple[Record, ...]:
            return tuple(Record(**soup) for soup in fields.get(name, []))

        return Haul(
            rule=fields["rule"],
            density=fields["density"],
            symmetry=fields.get("symmetry"),
            soups=fields["soups"],
            unsettled=fields["unsettled"],
            longest=records("longest"),
            diehards=records("diehards"),
            largest=records("largest"),
            objects=tuple(Find(**found) for found in fields["objects"]),
            _json=text,
            unsettled_seeds=tuple(
                UnsettledSeed(**soup) for soup in fields.get("unsettled_seeds", [])
            ),
        )

    def to_json(self) -> str:
        """The haul as `emberlife search --json` prints it, and as `emberlife merge` reads it."""
        return self._json

    def __add__(self, other: Haul) -> Haul:
        if not isinstance(other, Haul):
            return NotImplemented
        return Haul.from_json(_native.add_hauls(self._json, other._json))

    def __str__(self) -> str:
        return _native.haul_table(self._json)

    def _repr_html_(self) -> str:
        title = f"Soups of {self.rule}: {self.soups:,}"
        if self.unsettled:
            title += f", of which {self.unsettled:,} did not settle"
        rows: list[Row] = [
            (found.apgcode, [found.name or "", found.count, found.soup or str(found.seed)])
            for found in self.objects
        ]
        return objects_table(title, ["Name", "Count", "First soup"], rows, self.rule)
