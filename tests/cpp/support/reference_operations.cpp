#include "tests/cpp/support/reference_operations.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/types.hpp"
#include "tests/cpp/support/reference.hpp"

namespace rabbet::test {
namespace {

Value reduce(AggregateFunction function, const Values& values, bool real) {
  if (function == AggregateFunction::count) return values.size();
  if (function == AggregateFunction::count_distinct)
    return std::set(values.begin(), values.end()).size();
  if (values.empty()) return null;
  if (function == AggregateFunction::min) return *std::min_element(values.begin(), values.end());
  if (function == AggregateFunction::max) return *std::max_element(values.begin(), values.end());
  Int128 whole = 0;
  double fraction = 0;
  for (const Value& value : values) {
    whole += real ? 0 : value.integer();
    fraction += real ? value.real() : 0;
  }
  const Value sum = real ? Value(fraction) : Value(whole);
  if (function == AggregateFunction::sum) return sum;
  return sum.real() / static_cast<double>(values.size());
}

/// The positions of each different row, in the order of their first.
std::vector<std::vector<std::size_t>> groups_of(const Rows& rows) {
  std::map<Values, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [entry, is_new] = numbers.emplace(rows[row], groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(row);
  }
  return groups;
}

}  // namespace

Rows reference_aggregate(const Table& table, const std::vector<std::string>& by,
                         const std::vector<Aggregate>& aggregates) {
  const Rows keys = by.empty() ? Rows(table.rows()) : rows_of(table, by);
  auto groups = groups_of(keys);
  if (by.empty()) groups.resize(1);
  Rows result;
  for (const auto& group : groups) result.push_back(by.empty() ? Values() : keys[group[0]]);
  for (const auto& [name, function, column] : aggregates) {
    const Values all = column ? values_of(table.column(*column)) : Values(table.rows(), 1);
    const bool real = column && is_floating(value_type(*table.column(*column).type));
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Values present;
      for (const std::size_t row : groups[g]) {
        if (!all[row].is_null()) present.push_back(all[row]);
      }
      result[g].push_back(reduce(function, present, real));
    }
  }
  return result;
}

Rows reference_set_operation(SetOperation operation, const Table& a, const Table& b, bool all) {
  Rows both = rows_of(a);
  for (const Values& row : rows_of(b)) both.push_back(row);
  if (operation == SetOperation::unite && all) return both;
  Rows result;
  const std::size_t split = a.rows();
  for (const auto& group : groups_of(both)) {
    auto m = std::ranges::lower_bound(group, split) - group.begin();
    auto n = std::ssize(group) - m;
    if (!all) m = m > 0, n = n > 0;
    const auto times = operation == SetOperation::unite       ? 1
                       : operation == SetOperation::intersect ? std::min(m, n)
                                                              : m - std::min(m, n);
    result.insert(result.end(), times, both[group[0]]);
  }
  return result;
}

Rows reference_top_k(const Table& table, const std::vector<SortKey>& by, std::size_t k,
                     std::size_t offset) {
  Rows rows = rows_of(table);
  std::vector<std::size_t> columns;
  for (const SortKey& key : by) columns.push_back(table.schema.position(key.column));
  std::ranges::stable_sort(rows, [&](const Values& a, const Values& b) {
    for (std::size_t i = 0; i < by.size(); ++i) {
      const Value &x = a[columns[i]], &y = b[columns[i]];
      if (x == y) continue;
      return by[i].descending && !x.is_null() && !y.is_null() ? y < x : x < y;
    }
    return false;
  });
  rows.erase(rows.begin(),
             rows.begin() + static_cast<std::ptrdiff_t>(std::min(offset, rows.size())));
  rows.resize(std::min(k, rows.size()));
  return rows;
}

Values reference_quantified(const Values& values, Comparison op, const Values& candidates,
                            bool all) {
  Values verdicts;
  for (const Value& value : values) {
    bool decided = false, unknown = false;
    for (const Value& candidate : candidates) {
      const bool known = !value.is_null() && !candidate.is_null();
      unknown |= !known;
      decided |= known && holds(value, op, candidate) != all;
    }
    verdicts.push_back(unknown && !decided ? null : Value(decided != all));
  }
  return verdicts;
}

Rows sorted_rows(Rows rows) {
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace rabbet::test
