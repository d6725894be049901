#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/context.hpp"
#include "cpu/keys/codec.hpp"
#include "cpu/simd/table.hpp"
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

  void find_unless_rejected(const SimdTable& simd, const CodeBlock& block, RowId* ids) const {
    find(simd, block.codes, ids);
    if (block.rejected != nullptr) simd.reject(block.rejected, block.codes.size, ids);
  }
};

/// A map made of parts, which different threads may fill at once, each in its own cache.
template <int Words>
class FillableMap : public CodeMap {
 public:
  /// Parts are this large, unless that would make more than `most_parts`.
  static constexpr std::size_t part_bytes = std::size_t{128} << 10;
  static constexpr std::size_t most_parts = 1024;

  virtual std::size_t parts() const = 0;
  virtual void parts_of(const SimdTable& simd, Codes codes, std::uint16_t* parts) const = 0;
  /// Each part needs this once, before anything else.
  virtual void clear(std::size_t part) = 0;
  /// As `HashLoops::insert`. The entries are all of one part.
  virtual std::size_t insert(const SimdTable& simd, Entry<Words>* entries, std::size_t size) = 0;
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
