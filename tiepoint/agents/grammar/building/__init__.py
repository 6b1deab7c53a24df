"""From what a sentence means to a query's nodes, in the light of the inputs."""

from tiepoint.agents.grammar.building import (  # noqa: F401
    changes,
    columns,
    features,
    ground,
    layers,
    masks,
    objects,
    rates,
    reductions,
    tables,
    thresholds,
    truths,
    values,
)
from tiepoint.agents.grammar.building.outputs import Built, built

__all__ = ["Built", "built"]
