#pragma once

#include <memory>

#include "gpu/keys/codec.cuh"
#include "gpu/tables/code_map.cuh"

namespace rabbet::gpu {

struct ProbeKeys {
  const Batch& batch;
  bool rejects_nulls;  ///< Even if the map has NULL as a key.
};

/// Maps each distinct key of the build side to its first row.
class KeyMap {
 public:
  KeyMap(const Context& context, std::shared_ptr<const KeyColumns> keys, KeyCodec codec,
         const TableSpec& spec);

  CodeMap& codes() const { return *map_; }

  /// For each build row the first row of its key, or `no_row` if it can match nothing. Empty if no
  /// key repeats, or for the content `keys`.
  Buffer<RowId> take_first_rows() { return std::move(first_rows_); }

  Buffer<RowId> find(const Context& context, const ProbeKeys& keys) const;
  void contains(const Context& context, const ProbeKeys& keys, const Mask& out) const;
  /// The rows that are found, with what `find` gives for them.
  RowPairs hits(const Context& context, const ProbeKeys& keys, bool any_order) const;

 private:
  KeyCodec codec_;
  std::unique_ptr<CodeMap> map_;
  std::shared_ptr<const KeyColumns> originals_;  ///< Kept to confirm hashed codes.
  Buffer<RowId> first_rows_;
};

}  // namespace rabbet::gpu
