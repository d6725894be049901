#pragma once

#include <cstddef>

#include "core/key_codec.hpp"
#include "gpu/keys/codes.cuh"
#include "gpu/keys/columns.cuh"

namespace rabbet::gpu {

/// Turns keys into codes of one word.
class KeyCodec : public KeyCodecBase {
 public:
  /// Scans the keys, unless they need no packing and `need_span` is false.
  KeyCodec(const Context& context, const KeyColumns& keys, bool nulls_equal, bool need_span);

  /// The codes may view the keys. `rejects_nulls` overrides the codec's `nulls_equal`.
  Codes encode(const Context& context, const KeyColumns& keys, bool rejects_nulls = false) const;
};

/// For hashed codes: replaces by `no_row` each probe row's partner whose key is not really equal.
/// Returns how many there were.
std::size_t confirm_partners(const Context& context, const KeyColumns& probe,
                             const KeyColumns& build, const Buffer<RowId>& partners);

}  // namespace rabbet::gpu
