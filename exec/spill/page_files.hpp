#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace rabbet {

/// Pages of one size in a few files, which are opened when first needed. The files have no names,
/// so no other process can open them and none outlives this one. Threads may use it at once.
///
/// Every failure is an `IoError` that names the folder.
class PageFiles {
 public:
  struct Slot {
    std::uint32_t file, page;
  };

  /// An empty `folder` means the default. `writers` threads may then write without waiting.
  PageFiles(std::string folder, std::size_t page_bytes, std::size_t writers);
  ~PageFiles();

  Slot write(std::span<const std::byte> page);
  void read(Slot slot, std::size_t offset, std::span<std::byte> out) const;
  /// Lets a later page take its place.
  void free(Slot slot) noexcept;

  std::uint64_t written_bytes() const { return written_; }

 private:
  struct File {
    std::mutex mutex;
    int descriptor = -1;
    std::uint32_t pages = 0;
    std::vector<std::uint32_t> free;  ///< Has the capacity for every page.
  };

  Slot write_to(std::uint32_t index, std::span<const std::byte> page);
  void check_owner() const;
  [[noreturn]] void fail(const char* action, int error) const;

  std::string folder_;
  std::size_t page_bytes_;
  std::vector<File> files_;
  std::uint64_t forks_;           ///< Of this process, before the files were opened.
  std::atomic<pid_t> owner_ = 0;  ///< The process that opened the files.
  std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace rabbet
