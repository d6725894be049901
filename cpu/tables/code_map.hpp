#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/context.hpp"
#include "cpu/keys/codec.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/table.hpp"
#include "cpu/tables/code_span.hpp"
#include "kernels/bits.hpp"
#include "kernels/direct.hpp"

namespace rabbet::cpu {

/// From codes to ids.
class CodeMap {
 public:
  virtual ~CodeMap() = default;

  /// `no_row` for a code that is absent.
  virtual void find(const SimdTable& simd, Codes codes, RowId* ids) const = 0;
  virtual std::size_t bytes() const = 0;
  virtual void add_bloom_filter(const Context& /*context*/) {}

  void find_unless_rejected(const SimdTable& simd, const CodeSpan& span, RowId* ids) const {
    find(simd, span.codes(), ids);
    if (span.rejected() != nullptr) simd.reject(span.rejected(), span.codes().size, ids);
  }
};

/// A map made of parts, which different threads may fill at once, each in its own cache.
template <int Words>
class FillableMap : public CodeMap {
 public:
  /// The logarithm of a part's bytes. Few parts keep the sorting of rows by part cheap.
  static int part_shift(const Context& context, std::size_t bytes) {
    const std::size_t most = std::clamp<std::size_t>(8 * thread_count(context), 128, 1024);
    return std::countr_zero(std::bit_ceil(std::max(std::size_t{128} << 10, ceil_div(bytes, most))));
  }

  virtual std::size_t parts() const = 0;
  virtual void parts_of(const SimdTable& simd, Codes codes, std::uint16_t* parts) const = 0;
  /// Each part needs this once, before anything else.
  virtual void clear(std::size_t part) = 0;
  /// As `HashLoops::insert`. The entries are all of one part.
  virtual std::size_t insert(const SimdTable& simd, Entries entries) = 0;
  /// What a `Placement` is relative to.
  virtual void* memory() const = 0;

  /// The keys that it holds at its intended load. An eighth more still fit.
  virtual std::size_t capacity() const = 0;
  /// Makes room for `keys`, and forgets every id from `keep_below` on. False if the seed is bad.
  virtual bool grow(const Context& context, std::size_t keys, RowId keep_below) = 0;
};

template <int Words>
std::unique_ptr<FillableMap<Words>> make_hash_map(const Context& context, std::size_t keys,
                                                  std::uint64_t seed);

std::unique_ptr<FillableMap<1>> make_array_map(const Context& context, std::size_t keys,
                                               CodeRange range);

/// Holds every key, each with the id 0.
std::unique_ptr<CodeMap> make_bitmap(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, CodeRange range);

}  // namespace rabbet::cpu
