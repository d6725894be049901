#pragma once

#include <cstdint>
#include <vector>

#include "core/key_layout.hpp"
#include "gpu/keys/codes.cuh"
#include "gpu/keys/columns.cuh"

namespace rabbet::gpu {

/// Turns keys into codes. It is derived from the build side alone, and then serves any probe batch.
class KeyCodec {
 public:
  /// Scans the keys, unless they need no packing and `need_span` is false.
  KeyCodec(const Context& context, const KeyColumns& keys, bool nulls_equal, bool need_span);

  const KeyLayout& layout() const { return layout_; }
  bool hashed() const { return layout_.form == KeyLayout::Form::hashed; }

  /// Changes every hashed code, to part two keys that had the same one.
  void reseed(std::uint64_t seed) { seed_ = seed; }

  /// The codes may view the keys. `rejects_nulls` overrides the codec's `nulls_equal`.
  Codes encode(const Context& context, const KeyColumns& keys, bool rejects_nulls = false) const;

 private:
  std::vector<Domain> domains_;
  bool nulls_equal_;
  KeyLayout layout_;
  std::uint64_t seed_ = 0;
};

/// For hashed codes: replaces by `no_row` each probe row's partner whose key is not really equal.
/// Returns how many there were.
std::size_t confirm_partners(const Context& context, const KeyColumns& probe,
                             const KeyColumns& build, const Buffer<RowId>& partners);

}  // namespace rabbet::gpu
