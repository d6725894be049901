#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "cpu/gather/ranges.hpp"
#include "cpu/gather/walk.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// The chunks that a gather reads, and the way from a row to its chunk.
class Source {
 public:
  explicit Source(Column column);

  const TypePtr& type() const { return column_.type; }
  std::span<const Array> chunks() const { return column_.chunks; }
  const Array& operator[](std::size_t chunk) const { return column_.chunks[chunk]; }
  std::size_t rows() const { return rows_; }
  bool has_validity() const { return has_validity_; }

  /// Null unless there are several chunks.
  const ChunkLocator* locator() const { return locator_ ? &*locator_ : nullptr; }

  Place locate(std::size_t row) const { return locator_ ? locator_->locate(row) : Place{0, row}; }

  /// Calls `run` with a locator, so that a loop over one chunk is compiled without the search.
  template <class Run>
  void with_locator(Run run) const {
    locator_ ? run(*locator_) : run(OnlyChunk{});
  }

  Ranges ranges_of(const Context& context, const Selection& rows) const;

  /// One child of every chunk, so that chunk numbers carry over to it.
  Column child(std::size_t position) const;
  /// The same for a struct or sparse union, cut so that row numbers carry over too.
  Column aligned_child(std::size_t position) const;

 private:
  Column column_;
  std::size_t rows_;
  bool has_validity_ = false;
  std::optional<ChunkLocator> locator_;
};

}  // namespace rabbet::cpu
