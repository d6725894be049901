#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "exec/spill/feed.hpp"

namespace rabbet {

/// Gives a batch's rows for each part, in their order. It runs on several threads at once.
using Split = std::function<std::vector<Batch>(const Batch&)>;

/// The parts of a batch, as slices of one copy.
std::vector<Batch> cut(const Room& room, const Batch& batch, const PartitionedRows& rows);

/// By the hash of these columns. Each `level` has a hash of its own, unlike that of any shuffle.
Split split_by_key(const Room& room, std::vector<std::size_t> keys, std::size_t parts,
                   std::size_t level);

/// The rows where `mask` is not set, and those where it is. An empty mask is set nowhere.
std::vector<Batch> split_by_mask(const Room& room, const Batch& batch, const Mask& mask);

/// Where any of these columns is NULL. Empty if that is nowhere.
Mask null_rows(const Room& room, const Batch& batch, std::span<const std::size_t> columns);

/// Deals rows out to spools, keeping their order.
class Scatter {
 public:
  Scatter(const Room& room, const Schema& schema, std::size_t parts, Split split);

  /// Returns the rows of the parts whose spools have been taken.
  std::vector<Batch> add(std::vector<Batch> wave);
  /// Adds all that remains, and closes the spools.
  void drain(Feed& feed);

  void evict();

  const Schema& schema() const { return schema_; }
  std::size_t parts() const { return spools_.size(); }
  bool has(std::size_t part) const { return spools_[part] != nullptr; }
  Spool& operator[](std::size_t part) const { return *spools_[part]; }
  SpoolPtr take(std::size_t part) { return std::move(spools_[part]); }

 private:
  const Room& room_;
  Schema schema_;
  Split split_;
  std::vector<SpoolPtr> spools_;
};

}  // namespace rabbet
