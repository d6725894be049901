#pragma once

// Two other ways to join unique int64 keys on a GPU. They use rabbet's stream and memory pool, so
// that only the method differs. Each takes device arrays, and waits for its result.

#include "rabbet/join.hpp"

namespace rabbet::bench {

/// Thrust: sorts the right keys, and searches them for each left key.
JoinIndices sort_and_search(const Array& left, const Array& right);

/// A rebuild of the method of cuDF's distinct hash join, not the library: twice as many (hash, row)
/// slots as keys, MurmurHash3, linear probing, and keys confirmed in their column. It has no switch
/// on the key's type, which the library pays for.
JoinIndices cudf_method(const Array& left, const Array& right);

}  // namespace rabbet::bench
