#pragma once

// Decides how keys become codes, from the ranges of the build side's values.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/domain.hpp"
#include "kernels/packing.hpp"
#include "kernels/text.hpp"

namespace rabbet {

/// What some rows of a column hold.
struct ColumnRange {
  bool has_nulls = false;
  WordRange words[most_words];  ///< For text, only the first: its lengths.
  std::optional<Text> prefix;   ///< What all the texts begin with. It points into the column.

  void add(const ColumnRange& other);
};

/// How one column adds its digits to a code. A number has a digit for each word. A text has three:
/// its length, and the two words of what follows `prefix`.
struct ColumnLayout {
  struct Digit {
    PackedField field;
    int word = 0;  ///< Of the code.
  };

  std::vector<Digit> digits;
  std::string prefix;
};

struct KeyLayout {
  enum class Form : std::uint8_t {
    plain,   ///< The one word of the one column is the code.
    packed,  ///< Equal codes mean equal keys.
    hashed,  ///< Too long to pack: matches must be confirmed on the values.
  };

  Form form = Form::plain;
  int words = 1;
  std::vector<ColumnLayout> columns;  ///< For `packed`.

  /// Every code lies in [`min`, `min` + `span`]. Known only for exact codes of one word.
  std::uint64_t min = 0;
  std::optional<std::uint64_t> span;
};

/// Whether keys have the form `plain`, whatever their ranges.
inline bool is_plain(std::span<const Domain> domains, bool null_is_a_key) {
  return domains.size() == 1 && domains[0].words == 1 && !null_is_a_key;
}

KeyLayout choose_layout(std::span<const Domain> domains, std::span<const ColumnRange> ranges,
                        bool nulls_equal);

}  // namespace rabbet
