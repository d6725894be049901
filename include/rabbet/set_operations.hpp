#pragma once

// Columns pair by position, and meet in a type that holds both. The result has the first table's
// names. NULL equals NULL. Without `all`, each row comes once.

#include <cstdint>

#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// Has `to_string` and `parse`, which call the first "union".
enum class SetOperation : std::uint8_t { unite, intersect, difference };

/// With `all`, a row that `a` has m times and `b` n times comes m + n, min(m, n) or max(m - n, 0)
/// times. Equal rows lie where the first of them does, except that a union with `all` is just `a`
/// followed by `b`.
Result set_operation(SetOperation operation, const Table& a, const Table& b, bool all = false,
                     const RunOptions& options = {});

inline Result set_union(const Table& a, const Table& b, bool all = false,
                        const RunOptions& options = {}) {
  return set_operation(SetOperation::unite, a, b, all, options);
}

inline Result intersect(const Table& a, const Table& b, bool all = false,
                        const RunOptions& options = {}) {
  return set_operation(SetOperation::intersect, a, b, all, options);
}

inline Result difference(const Table& a, const Table& b, bool all = false,
                         const RunOptions& options = {}) {
  return set_operation(SetOperation::difference, a, b, all, options);
}

/// The columns of the result. Throws whatever `set_operation` would for these types.
Schema set_operation_schema(SetOperation operation, const Schema& a, const Schema& b,
                            bool all = false);

}  // namespace rabbet
