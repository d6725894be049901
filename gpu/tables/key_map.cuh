#pragma once

#include <memory>

#include "gpu/keys/codec.cuh"
#include "gpu/keys/profile.cuh"

namespace rabbet::gpu {

struct ProbeKeys {
  const Batch& batch;
  bool rejects_nulls;  ///< Even if the map has NULL as a key.
  bool once_per_key;   ///< As in `IndexUse`.
};

/// Maps each distinct key of the build side to its first row.
class KeyMap {
 public:
  virtual ~KeyMap() = default;

  virtual std::size_t bytes() const = 0;
  virtual std::size_t keys() const = 0;
  virtual void add_bloom_filter(const Context& /*context*/) {}

  /// For each build row the first row of its key, or `no_row` if it can match nothing. Empty if no
  /// key repeats, or for the content `keys`.
  Buffer<RowId> take_first_rows() { return std::move(first_rows_); }
  /// Whether each key's rows are consecutive.
  virtual bool rows_are_grouped() const { return false; }

  virtual Buffer<RowId> find(const Context& context, const ProbeKeys& keys) const = 0;
  virtual void contains(const Context& context, const ProbeKeys& keys, const Mask& out) const;
  /// The rows that are found, with what `find` gives for them.
  virtual RowPairs hits(const Context& context, const ProbeKeys& keys, bool any_order) const;

 protected:
  Buffer<RowId> first_rows_;
};

/// A hash or direct table of the keys' codes.
std::unique_ptr<KeyMap> make_coded_map(const Context& context,
                                       std::shared_ptr<const KeyColumns> keys, KeyCodec codec,
                                       const TableSpec& spec);

/// Searches sorted keys where they lie, NULL being one. It is right for any probe, but quick only
/// for a sorted one.
std::unique_ptr<KeyMap> make_merge_map(const Context& context,
                                       std::shared_ptr<const KeyColumns> keys, const Runs& runs,
                                       TableContent content);

}  // namespace rabbet::gpu
