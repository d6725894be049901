// Point, prefix and range look-ups in an `Index`.

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/first_columns.hpp"
#include "exec/index.hpp"
#include "exec/join/pairs.hpp"
#include "exec/ordering.hpp"

namespace rabbet {
namespace {

/// The positions in `given` of the index's leading key columns.
std::vector<std::size_t> pair_columns(const IndexState& index, const Schema& given) {
  const auto has = [&](const std::string& name) {
    return std::ranges::count(given.fields, name, &Field::name) > 0;
  };
  std::vector<std::size_t> positions = first_columns(given.fields.size());
  const bool bare_column = positions.size() == 1 && has("key");
  if (bare_column || std::ranges::none_of(index.on, has)) return positions;

  const auto lacking = std::ranges::find_if_not(index.on, has);
  positions.clear();
  for (auto name = index.on.begin(); name != lacking; ++name) {
    positions.push_back(given.position(*name, "the keys' table"));
  }
  if (lacking != index.on.end() && positions.size() < given.fields.size()) {
    throw KeyError("the keys have some of the index's column names, but not " + quote(*lacking));
  }
  return positions;
}

/// The columns of `keys` in the index's order, checked against its own.
Table bind_search(const IndexState& index, const Input& keys) {
  check_addressable(keys.table(), "the keys' table");
  Table bound = keys.table().select(pair_columns(index, keys.table().schema));
  const std::size_t count = bound.schema.fields.size();
  const bool sorted = index.kind() == IndexKind::sorted;
  if (count == 0 || count > index.on.size() || (count < index.on.size() && !sorted)) {
    throw ValueError("the index has " + std::to_string(index.on.size()) +
                     " key columns, but the keys have " + std::to_string(count) +
                     (count < index.on.size() ? "; a sorted index takes leading columns" : ""));
  }
  for (std::size_t c = 0; c < count; ++c) {
    check_key(bound.schema.fields[c]);
    check_comparable(bound.schema.fields[c],
                     index.table.schema.fields[index.table.schema.position(index.on[c])]);
  }
  return bound;
}

/// The columns of both bounds as one table, the low one's first.
struct Bounds {
  Table table;
  std::size_t low_columns = 0;
};

Bounds bind_bounds(const Engine& engine, const IndexState& index, const std::optional<Input>& low,
                   const std::optional<Input>& high) {
  if (index.kind() != IndexKind::sorted) {
    throw ValueError("a hash index has no order; a range needs an index of kind 'sorted'");
  }
  if (low && high && low->table().rows() != high->table().rows()) {
    throw ValueError("there are " + format_count(low->table().rows()) + " low bounds, but " +
                     format_count(high->table().rows()) + " high ones");
  }
  std::vector<std::pair<std::string, Column>> columns;
  const auto add = [&](const std::optional<Input>& bound) {
    const Table keys = bound ? bind_search(index, *bound) : Table{};
    for (std::size_t c = 0; c < keys.schema.fields.size(); ++c) {
      const Column order = index.table.column(index.on[c]);
      columns.emplace_back(
          "", (order.rows() > 0 ? ranks_in : in_order_of)(engine, keys.column(c), order));
    }
  };
  add(low);
  const std::size_t low_columns = columns.size();
  add(high);
  return {columns.empty() ? Table{.batches = {Batch{1}}} : Table::of(columns), low_columns};
}

/// Marks the values that the order lacks. Their rank is NULL, but they must not find NULLs.
void mark_unplaced(const Engine& engine, const Column& values, const Column& ranks,
                   const Mask& unplaced) {
  const Mask lacking = engine.ops.nulls(engine.context, ranks);
  if (lacking.empty()) return;
  if (const Mask nulls = engine.ops.nulls(engine.context, values); !nulls.empty()) {
    engine.ops.invert(engine.context, lacking);
    engine.ops.unite(engine.context, lacking, nulls);
    engine.ops.invert(engine.context, lacking);
  }
  engine.ops.unite(engine.context, unplaced, lacking);
}

/// One look-up, from its options to its rows and its plan.
class Search {
 public:
  Search(const IndexState& index, Hints hints, const Resources& resources)
      : index_(index), call_(checked(std::move(hints)), resources, Locations::of(index.table)) {}

  void lookup(const Input& keys, bool nulls_equal, bool as_result) {
    const Table bound = bind_search(index_, keys);
    const bool whole = bound.schema.fields.size() == index_.on.size();
    if (!whole && index_.ranked_keys) return lookup_ranks(bound, nulls_equal, as_result);
    const auto table = index_.keys->table({.nulls_equal = nulls_equal});
    run("lookup", bound, as_result, [&](const Batch& batch, std::size_t) {
      return whole ? table->probe(context(), batch, false)
                   : sorted(*index_.keys).between(context(), {batch}, {batch}, nulls_equal);
    });
  }

  void range(const std::optional<Input>& lows, const std::optional<Input>& highs,
             const RangeOptions& options, bool as_result) {
    const Bounds bounds = bind_bounds(call_.engine(), index_, lows, highs);
    const SortedKeyIndex& keys = sorted(index_.ranked_keys ? *index_.ranked_keys : *index_.keys);
    run("range", bounds.table, as_result, [&](const Batch& batch, std::size_t) {
      const auto middle = batch.columns.begin() + static_cast<std::ptrdiff_t>(bounds.low_columns);
      const KeyBound low{{batch.rows, {batch.columns.begin(), middle}}, options.include_low};
      const KeyBound high{{batch.rows, {middle, batch.columns.end()}}, options.include_high};
      return keys.between(context(), low, high, false);
    });
  }

  JoinIndices indices() {
    JoinIndices indices{deliver(context(), found_.left), deliver(context(), found_.right)};
    call_.finish(std::move(plan_), found_.right.size());
    return indices;
  }

  Table rows() {
    Table rows =
        deliver(context(), take_rows(call_.engine(), index_.table, Selection::list(found_.right)));
    call_.finish(std::move(plan_), found_.right.size(), rows.schema);
    return rows;
  }

 private:
  Hints checked(Hints hints) const {
    hints.backend = hints.backend.value_or(index_.backend);
    if (hints.backend != index_.backend) {
      throw ValueError("the index was built for backend " + quote(to_string(index_.backend)));
    }
    if (hints.strategy.value_or(Strategy::index) != Strategy::index ||
        std::ranges::count(hints.exclude, Strategy::index) > 0) {
      throw ValueError("a look-up in an index has no strategy but 'index'");
    }
    return hints;
  }

  const Context& context() const { return call_.engine().context; }
  static const SortedKeyIndex& sorted(const KeyIndex& keys) {
    return static_cast<const SortedKeyIndex&>(keys);
  }

  /// Leading columns alone, whose rows must come in an ordered dictionary's own order.
  void lookup_ranks(const Table& keys, bool nulls_equal, bool as_result) {
    const Engine engine = call_.engine().intermediate();
    std::vector<std::pair<std::string, Column>> ranks;
    const Mask unplaced = engine.ops.filled_mask(engine.context, keys.rows());
    for (std::size_t c = 0; c < keys.schema.fields.size(); ++c) {
      const Column values = keys.column(c);
      ranks.emplace_back("", in_order_of(engine, values, index_.table.column(index_.on[c])));
      if (nulls_equal) mark_unplaced(engine, values, ranks.back().second, unplaced);
    }
    run("lookup", Table::of(ranks), as_result, [&](const Batch& batch, std::size_t first_row) {
      auto matches = sorted(*index_.ranked_keys).between(context(), {batch}, {batch}, nulls_equal);
      if (!nulls_equal) return matches;
      return matches->window(context(), 0, max_rows, unplaced.slice(first_row, batch.rows));
    });
  }

  void run(const std::string& operation, const Table& asked, bool as_result,
           FunctionRef<std::unique_ptr<Matches>(const Batch&, std::size_t)> match) {
    const Engine engine = as_result ? call_.engine() : call_.engine().intermediate();
    IndexSink sink(engine);
    const std::size_t room = engine.context.results->available();
    std::atomic<std::uint64_t> rows = 0;
    for_each_batch(engine.intermediate(), asked, [&](const Batch& batch, std::size_t first_row) {
      const auto matches = match(batch, first_row);
      if (const std::uint64_t least = rows += matches->size(); least > room / (2 * sizeof(RowId))) {
        throw MemoryError("the " + operation + " finds at least " + format_count(least) +
                          " rows, whose numbers alone need more than the " + format_bytes(room) +
                          " available");
      }
      for_each_part(engine, *matches, [&](std::uint64_t part, const RowPairs& pairs) {
        sink.emit({{first_row, part}, {SideRows{pairs.probe, &batch, first_row}, {{pairs.build}}}});
      });
    });
    found_ = sink.finish(true);
    plan_ = {{index_.backend, Strategy::index}, operation, "The index is searched for each key."};
    plan_.steps = {{.label = "Index " + operation}};
  }

  const IndexState& index_;
  Call call_;
  Plan plan_;
  JoinIndices found_;
};

}  // namespace

Table Index::lookup(const Input& keys, const LookupOptions& options) const {
  Search search(*state_, options.hints, options.resources);
  search.lookup(keys, options.nulls_equal, false);
  return search.rows();
}

JoinIndices Index::lookup_indices(const Input& keys, const LookupOptions& options) const {
  Search search(*state_, options.hints, options.resources);
  search.lookup(keys, options.nulls_equal, true);
  return search.indices();
}

Table Index::range(const std::optional<Input>& low, const std::optional<Input>& high,
                   const RangeOptions& options) const {
  Search search(*state_, options.hints, options.resources);
  search.range(low, high, options, false);
  return search.rows();
}

JoinIndices Index::range_indices(const std::optional<Input>& low, const std::optional<Input>& high,
                                 const RangeOptions& options) const {
  Search search(*state_, options.hints, options.resources);
  search.range(low, high, options, true);
  return search.indices();
}

}  // namespace rabbet
