"""Tables with keys, which is what a query's measures give and its arithmetic works on."""

from tiepoint.tools.keyed import algebra, features, grouping, reductions, running, selection, spans  # noqa: F401
