#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/context.hpp"
#include "core/selection.hpp"
#include "cpu/keys/reader.hpp"

namespace rabbet::cpu {

/// What accumulators read, a block at a time.
class TermSource {
 public:
  enum class Form : std::uint8_t {
    domain,  ///< As a `ColumnReader` gives it.
    word,    ///< A number as one word: its value, or the bits of a double.
  };

  /// Rows without values, NULL where they are `skipped`. That may be empty.
  explicit TermSource(Mask skipped) : skipped_(std::move(skipped)) {}
  /// It views the column.
  TermSource(const SimdTable& simd, const Column& column, Form form);

  bool reads_same(const TermSource& other) const;

  /// At most `block_rows`. Throws `NeedsWideStates` for a number that its form cannot hold.
  void read(const Selection& rows, Values& out) const;

 private:
  void read_skipped(const Selection& rows, Values& out) const;
  void make_words(Values& values) const;

  Mask skipped_;
  const SimdTable* simd_ = nullptr;
  const Column* column_ = nullptr;
  Form form_ = Form::domain;
  std::shared_ptr<const Column> as_integers_;  ///< Plain doubles are read as these, in place.
  std::optional<ColumnReader> reader_;
};

}  // namespace rabbet::cpu
