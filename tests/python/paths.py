"""Runs a join on every path that applies to it, against the reference."""

from itertools import product

import pyarrow as pa

import rabbet
import reference

STRATEGIES = ["hash", "direct", "partitioned", "merge"]


def every_path(left, right, **arguments):
    """No hints, then each combination of hints that the planner accepts for this join."""
    accepted = [{}]
    backends = [name for name, status in rabbet.backends().items() if status]
    prepasses = [False, True] if arguments.get("how") == "semi" else [False]
    for backend, build, strategy, prepass in product(
        backends, ["left", "right"], STRATEGIES, prepasses
    ):
        hints = dict(backend=backend, build=build, strategy=strategy, distinct_prepass=prepass)
        try:
            plan = rabbet.explain(left, right, **arguments, **hints)
        except rabbet.ValueError:
            if (backend, strategy, prepass) == ("cpu", "hash", False):
                raise
        else:
            # A direct table can be forced on a few keys that lie billions apart.
            if strategy != "direct" or plan.predicted_bytes < 2**24:
                accepted.append(hints)
    return accepted


def check_join(left, right, order="any", run=None, **arguments):
    """Checks `join` on every path. Returns the unhinted result."""
    names, expected = reference.join(left, right, **arguments)
    ordered = order == "left" or arguments.get("how") in (*reference.FILTERS, "mark")
    arguments = {**arguments, "order": order, **(run or {})}
    results = []
    for hints in every_path(left, right, **arguments):
        result = rabbet.join(left, right, **arguments, **hints)
        result.validate(full=True)
        results.append(result)
        assert result.column_names == names, hints
        assert result.schema == results[0].schema, hints
        reference.assert_same_rows(reference.rows(result), expected, ordered=ordered, context=hints)
    return results[0]


def numbered(*keys, row="row"):
    """A table of the key columns k0, k1 and so on, and a row number."""
    columns = {f"k{at}": key for at, key in enumerate(keys)}
    return pa.table({**columns, row: pa.array(range(len(keys[0])), pa.int32())})


def matching_rows(left_keys, right_keys):
    """Checks every join kind on every path. Returns the inner join's (left row, right row)."""
    left, right = numbered(*left_keys, row="i"), numbered(*right_keys, row="j")
    on = left.column_names[:-1]
    # Keys of different names are not merged, so no type has to hold both.
    right = right.rename_columns([f"other {name}" for name in on] + ["j"])
    keys = {"left_on": on, "right_on": right.column_names[:-1]}
    results = {how: check_join(left, right, how=how, **keys) for how in reference.KINDS}
    return sorted(reference.rows(results["inner"], ["i", "j"]))


def on_every_strategy(run):
    """The results of `run(**hints)` without hints, then with each strategy that can be forced."""
    results = [run()]
    backends = [name for name, status in rabbet.backends().items() if status]
    for backend, strategy in product(backends, STRATEGIES):
        try:
            results.append(run(backend=backend, strategy=strategy))
        except rabbet.ValueError as error:
            hashes = (backend, strategy) == ("cpu", "hash") and "does not apply" not in str(error)
            if hashes or "hints" not in str(error):
                raise
    return results
