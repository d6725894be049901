#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/operators.hpp"
#include "gpu/keys/codes.cuh"
#include "kernels/direct.hpp"

namespace rabbet::gpu {

/// Maps each distinct code of the build side to the first row that has it. So no result depends on
/// which thread came first.
class CodeMap {
 public:
  virtual ~CodeMap() = default;

  virtual std::size_t bytes() const = 0;
  virtual void add_bloom_filter(const Context& /*context*/) {}

  // These take codes in row order, and write something for every row.
  virtual void find(const CodesView& codes, const Buffer<RowId>& out) const = 0;
  virtual void contains(const CodesView& codes, const Mask& out) const = 0;

  /// The rows that are found, in any order, each with what `find` would give.
  virtual RowPairs hits(const Context& context, const CodesView& codes) const = 0;

  std::size_t keys = 0;
  bool has_repeats = false;
};

/// What inserting some rows did.
struct Insertions {
  std::uint32_t fresh = 0, repeats = 0, deferred = 0;

  RABBET_HOST_DEVICE void add(Insertions other) {
    fresh += other.fresh;
    repeats += other.repeats;
    deferred += other.deferred;
  }
};

std::unique_ptr<CodeMap> build_array_map(const Context& context, const CodesView& codes,
                                         CodeRange range);
/// It keeps no rows: each code that it has maps to row 0.
std::unique_ptr<CodeMap> build_bitmap(const Context& context, const CodesView& codes,
                                      CodeRange range);

/// A table for few `expected_keys` starts small; 0 means unknown. With `partitioned`, building and
/// `hits` first sort their codes by the slice of the table that they belong to, so that the slice
/// in use stays in cache.
std::unique_ptr<CodeMap> build_hash_map(const Context& context, const CodesView& codes,
                                        const TableSpec& spec);

}  // namespace rabbet::gpu
