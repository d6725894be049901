#pragma once

// Inputs and checks for calls that stream and spill.

#include <cstddef>
#include <filesystem>
#include <functional>

#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet::test {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

/// A table's rows in slices of at most so many, with its size kept secret.
BatchStream in_batches(const Table& table, std::size_t rows);

/// `make(first, count)` gives each batch as a table, so that no more of it ever exists.
BatchStream generated(std::size_t rows, std::size_t batch_rows,
                      std::function<Table(std::size_t, std::size_t)> make);

/// An int64 column that owns its memory.
Array numbers(std::size_t count, const std::function<std::int64_t(std::size_t)>& value_at);

/// Reads to the end, and expects no batch to be empty or to have more than `most_rows`.
Table drain(BatchStream stream, std::size_t most_rows);
std::size_t count_rows(BatchStream stream);

/// How many times over the plan partitioned its rows.
int partition_levels(const Plan& plan);

std::size_t open_descriptors();

/// An empty folder, removed with whatever it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  bool empty() const { return std::filesystem::is_empty(path_); }

 private:
  std::string path_;
};

}  // namespace rabbet::test
