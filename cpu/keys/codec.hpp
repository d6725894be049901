#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/key_codec.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/simd/table.hpp"

namespace rabbet::cpu {

/// One block of keys as codes. Like `Values`, it is large and starts uninitialised.
struct CodeBlock {
  Codes codes;
  /// Not zero for a row that can match nothing: it has a NULL, or a value that no build row can
  /// have. Its code is arbitrary. Null if there is no such row.
  const std::uint8_t* rejected;

  alignas(64) std::uint64_t code_storage[2][block_rows];
  alignas(64) std::uint8_t rejected_storage[block_rows];
  Values values;
};

/// Turns keys into codes of one or two words.
class KeyCodec : public KeyCodecBase {
 public:
  /// Scans the keys, unless they need no packing and `need_span` is false.
  KeyCodec(const Context& context, const KeyColumns& keys, bool nulls_equal, bool need_span);

  /// Readers that bring a probe batch into the build side's domains. They view the batch.
  std::vector<ColumnReader> readers(const Batch& keys) const;

  void encode(const SimdTable& simd, std::span<const ColumnReader> readers, std::size_t first,
              std::size_t count, CodeBlock& out) const;
};

void widen_range(const SimdTable& simd, Domain domain, const Values& values, ColumnRange& range);

/// Scans every column.
std::vector<ColumnRange> measure_ranges(const Context& context, const KeyColumns& keys);

/// Extends each row's hash by its value, NULL being one.
void hash_values(Domain domain, const Values& values, std::uint64_t* hashes);

}  // namespace rabbet::cpu
