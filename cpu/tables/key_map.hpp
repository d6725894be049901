#pragma once

#include <cstddef>
#include <memory>

#include "core/context.hpp"
#include "core/operators.hpp"
#include "cpu/keys/codec.hpp"
#include "cpu/tables/numbering.hpp"

namespace rabbet::cpu {

/// From keys, in any comparable types, to the ids of a `Numbering`.
class KeyMap {
 public:
  virtual ~KeyMap() = default;

  /// `no_row` for a key that is absent. Runs on the calling thread; many may call it at once.
  virtual void find(const Context& context, const Batch& keys, RowId* ids) const = 0;
  virtual std::size_t bytes() const = 0;
  virtual void add_bloom_filter(const Context& /*context*/) {}
};

struct NumberedKeys {
  std::unique_ptr<KeyMap> map;
  Numbering numbering;
};

/// Builds a `hash` or `direct` map. With content `keys`, its ids say only that a key is present.
NumberedKeys build_key_map(const Context& context, std::shared_ptr<const KeyColumns> keys,
                           KeyCodec codec, const TableSpec& spec, bool may_be_sparse = false);

/// The same for a direct map of content `keys`, in one bit a code and with no numbering.
std::unique_ptr<KeyMap> build_key_bitmap(const Context& context, const KeyColumns& keys,
                                         KeyCodec codec);

}  // namespace rabbet::cpu
