#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/chunk_locator.hpp"
#include "core/layout.hpp"
#include "core/selection.hpp"
#include "cpu/simd/table.hpp"
#include "kernels/domain.hpp"
#include "kernels/text.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// One block of a column, in some domain. It is large and starts uninitialised: keep one on the
/// stack and reuse it. What lies under a NULL is arbitrary, but a text there is empty.
struct Values {
  std::size_t size;
  const Word* words[most_words];  ///< They may point into the column itself.
  const std::uint8_t* status;     ///< Null if every value is `exact`.
  /// So many bytes after the end of each text may be read.
  std::size_t slack;

  union {
    alignas(64) Word word_storage[most_words][block_rows];
    Text texts[block_rows];
  };
  alignas(64) std::uint8_t status_storage[block_rows];

  std::uint8_t status_at(std::size_t i) const { return status == nullptr ? 0 : status[i]; }
};

/// Reads a key column of any type, layout and chunking, a block at a time. It views its chunks,
/// which must outlive it. Any number of threads may use one at once.
class ColumnReader {
 public:
  /// Reads into `domain`, whose type must be comparable; by default, into the column's own.
  ColumnReader(const Type& type, std::span<const Array> chunks, std::optional<Domain> domain = {});
  explicit ColumnReader(const Column& column, std::optional<Domain> domain = {})
      : ColumnReader(*column.type, column.chunks, domain) {}
  explicit ColumnReader(const Array& array, std::optional<Domain> domain = {})
      : ColumnReader(*array.type, {&array, 1}, domain) {}

  /// Reads the commonest plain numbers with an instruction set's loops.
  ColumnReader(const Column& column, const SimdTable& simd);

  Domain domain() const { return domain_; }

  /// Consecutive rows, at most `block_rows`.
  void read(std::size_t first, std::size_t count, Values& out) const;
  /// Any rows, at most `block_rows`; `no_row` gives NULL.
  void read(std::span<const RowId> rows, Values& out) const;
  void read(const Selection& rows, Values& out) const {
    rows.is_run() ? read(rows.first, rows.size, out) : read({rows.rows.data(), rows.size}, out);
  }

 private:
  ChunkLocator::Place locate(std::size_t row) const {
    return locator_ ? locator_->locate(row) : ChunkLocator::Place{0, row};
  }
  void convert(Values& values) const;

  std::span<const Array> chunks_;
  std::optional<ChunkLocator> locator_;  ///< One chunk needs none.
  Domain own_, domain_;
  ReadLoop loop_ = nullptr;
};

}  // namespace rabbet::cpu
