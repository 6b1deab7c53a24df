"""Operations that give features, or tell of each."""

from tiepoint.queries.operations import operation
from tiepoint.queries.phrases import Phrase, said
from tiepoint.queries.signatures.common import GROUND, Given, same_kind


@operation("features", name="word list")
def features(name: Given = None) -> str:
    """A vector file by its name, or some of its features by theirs. With no name, the only one given."""
    return name or "the features given"


@operation("features", longitude="constant", latitude="constant")
def point(longitude: Phrase, latitude: Phrase) -> str:
    """One point, in degrees."""
    return f"the point at latitude {latitude}, longitude {longitude}"


@operation("features", west="constant", south="constant", east="constant", north="constant")
def box(west: Phrase, south: Phrase, east: Phrase, north: Phrase) -> str:
    """One box, in degrees."""
    return f"the box {west}, {south}, {east}, {north}"


@operation(same_kind, of=GROUND, distance="constant")
def buffer(of: Phrase, distance: Phrase) -> str:
    """All within a distance, in metres unless it has a unit. A negative one shrinks. The ring around features is
    buffer(f, 500) and not f."""
    metres = distance if distance[-1].isalpha() else f"{distance} m"
    if metres.startswith("-"):
        return f"{of.closed} less a margin of {metres[1:]}"
    return f"{'the ' * (of.kind == 'features')}ground within {metres} of {of.closed}"


@operation("features", of="mask")
def patches(of: Phrase) -> str:
    """A mask's connected patches, numbered by size. They can be counted and measured, chosen with `keep`, and used as
    `by` or `within`."""
    return f"the patches of {of.closed}"


@operation("number", of="features", name="word")
def column(of: Phrase, name: Phrase) -> str:
    """An attribute of each feature. In `by`, it joins the features that share a value."""
    return f"{name} of each of {of}"


@operation("truth", of="features", by=GROUND, at_least="constant")
def hit(of: Phrase, by: Phrase, at_least: Given = None) -> str:
    """Whether a mask reaches each feature: holds a point, crosses a line, or covers `at_least` percent of a polygon
    (10 unless given). Other features hit one if they touch it."""
    return f"each of {of} is hit by {by.closed}{said(' over at least {} percent of it', at_least)}"


@operation("features", among="features", of="features")
def neighbours(among: Phrase, of: Phrase) -> str:
    """The features that touch or overlap some others, without those themselves."""
    return f"those of {among} that adjoin {of}"


@operation("features", of="features")
def edges(of: Phrase) -> str:
    """The outline of each polygon as a line, so that a distance to it is not 0 inside."""
    return f"the edge of {of}"


@operation("features", of="features")
def centres(of: Phrase) -> str:
    """The centroid of each feature as a point, to measure from or at."""
    return f"the centre of {of}"
