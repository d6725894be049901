#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/key_layout.hpp"

namespace rabbet {

/// What decides the codes of keys. It is derived from the build side alone, and then serves any
/// probe batch. A backend adds the encoding.
class KeyCodecBase {
 public:
  const KeyLayout& layout() const { return layout_; }
  bool hashed() const { return layout_.form == KeyLayout::Form::hashed; }

  /// Changes every hashed code, to part two keys that had the same one.
  void reseed(std::uint64_t seed) { seed_ = seed; }

 protected:
  KeyCodecBase(std::vector<Domain> domains, bool nulls_equal)
      : domains_(std::move(domains)), nulls_equal_(nulls_equal) {}

  /// A code before the first column has added to it.
  std::uint64_t first_code() const { return hashed() ? seed_ : 0; }

  std::vector<Domain> domains_;
  bool nulls_equal_;
  KeyLayout layout_;

 private:
  std::uint64_t seed_ = 0;
};

}  // namespace rabbet
