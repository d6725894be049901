#pragma once

#include <cstddef>
#include <vector>

#include "rabbet/arrow_abi.hpp"

namespace rabbet {

/// Owns one of the C interface's structures, and releases it unless it has been moved out.
template <class Struct>
class ArrowHandle {
 public:
  ArrowHandle() = default;
  /// Takes over `source`, which may be null, and marks it released.
  explicit ArrowHandle(Struct* source) {
    if (source == nullptr) return;
    value_ = *source;
    source->release = nullptr;
  }
  ArrowHandle(ArrowHandle&& other) noexcept : ArrowHandle(&other.value_) {}
  ~ArrowHandle() { reset(); }

  void reset() {
    if (live()) value_.release(&value_);
    value_.release = nullptr;
  }

  /// Hands the structure to a consumer.
  void move_to(Struct* out) {
    *out = value_;
    value_.release = nullptr;
  }

  bool live() const { return value_.release != nullptr; }
  Struct* get() { return &value_; }
  Struct& operator*() { return value_; }
  Struct* operator->() { return &value_; }

 private:
  Struct value_{};
};

/// The children of an exported structure. A consumer may move any of them out.
template <class Struct>
class ExportedChildren {
 public:
  explicit ExportedChildren(std::size_t count) : handles_(count) {
    pointers_.reserve(count);
    for (auto& handle : handles_) pointers_.push_back(handle.get());
  }

  Struct* operator[](std::size_t i) const { return pointers_[i]; }

  /// A dictionary's values are the one child, which the C interface keeps apart.
  void attach(Struct& parent, bool is_dictionary) {
    parent.dictionary = is_dictionary ? pointers_[0] : nullptr;
    parent.n_children = is_dictionary ? 0 : static_cast<std::int64_t>(pointers_.size());
    parent.children = parent.n_children == 0 ? nullptr : pointers_.data();
  }

 private:
  std::vector<ArrowHandle<Struct>> handles_;
  std::vector<Struct*> pointers_;
};

/// The release callback of a structure whose private data is a `State`.
template <class State, class Struct>
void release_state(Struct* exported) {
  delete static_cast<State*>(exported->private_data);
  exported->release = nullptr;
}

}  // namespace rabbet
