#pragma once

// The hashing of a block for partitioning. The compiler vectorises these loops.

#include <cstddef>
#include <cstdint>

#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

inline void residues(const Word* __restrict words, std::size_t size,
                     std::uint64_t* __restrict out) {
  for (std::size_t i = 0; i < size; ++i) out[i] = residue(words[i]);
}

inline void extend_hashes(ValueHash hash, const std::uint64_t* __restrict fingerprints,
                          std::size_t size, std::uint64_t* __restrict hashes) {
  for (std::size_t i = 0; i < size; ++i) hashes[i] = hash.extend(hashes[i], fingerprints[i]);
}

inline void scale_hashes(const std::uint64_t* __restrict hashes, std::size_t size,
                         std::uint32_t parts, RowId* __restrict ids) {
  for (std::size_t i = 0; i < size; ++i) ids[i] = static_cast<RowId>(scale_hash(hashes[i], parts));
}

}  // namespace
}  // namespace rabbet::cpu
