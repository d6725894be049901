#pragma once

// Batches as plain bytes, for this process to read back. The types are not written.

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "exec/call.hpp"

namespace rabbet {

class FlatBatches {
 public:
  using Write = FunctionRef<void(std::span<const std::byte>)>;

  explicit FlatBatches(const Engine& engine) : engine_(engine) {}

  /// Writes just these rows, whatever they are a slice of. Threads may write and read at once.
  void write(const Batch& batch, Write out);
  /// The batches that were written to these bytes, as views of them.
  Table read(const Schema& schema, std::span<const std::byte> bytes) const;

 private:
  void write_array(const Array& array, Write out, bool shelving);
  Array read_array(const TypePtr& type, const std::byte*& at) const;
  std::size_t shelve(const Array& dictionary);

  const Engine& engine_;

  // An ordered dictionary cannot be cut down to the values in use, so each is kept once, in memory.
  mutable std::mutex mutex_;
  std::vector<Array> shelf_;
  std::map<std::string, std::size_t> shelved_by_content_;
  std::map<const Type*, std::pair<Array, std::size_t>> last_shelved_;
};

}  // namespace rabbet
