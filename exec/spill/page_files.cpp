#include "exec/spill/page_files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

/// A file takes one write at a time, and a disk gains little from more than a few.
constexpr std::size_t most_files = 4;
constexpr std::size_t slow_to_free_bytes = std::size_t{32} << 20;

bool is_on_disk(const char* folder) {
  struct statfs info {};
  return statfs(folder, &info) == 0 && info.f_type != TMPFS_MAGIC && info.f_type != RAMFS_MAGIC;
}

/// Many systems keep /tmp in memory, where spilling would save nothing.
std::string default_folder() {
  std::vector<const char*> usable{std::getenv("TMPDIR"), "/tmp", "/var/tmp"};
  std::erase_if(usable, [](const char* folder) { return !folder || access(folder, W_OK) != 0; });
  const auto on_disk = std::ranges::find_if(usable, is_on_disk);
  return on_disk != usable.end() ? *on_disk : usable.empty() ? "/tmp" : usable.front();
}

int open_nameless(const std::string& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return descriptor;
  std::string path = folder + "/rabbet-XXXXXX";  // For NFS and others that lack O_TMPFILE.
  const int named = mkostemp(path.data(), O_CLOEXEC);
  if (named >= 0) unlink(path.c_str());
  return named;
}

std::uint64_t forks_so_far() {
  static std::atomic<std::uint64_t> forks = 0;
  [[maybe_unused]] static const int registered = pthread_atfork([] { ++forks; }, nullptr, nullptr);
  return forks;
}

/// The system takes a tenth of a second or more to free each gigabyte of a file, which would hold
/// up a cancelled call. A mapping outlasts the descriptor, and is given up on another thread.
void close_in_background(int descriptor) noexcept {
  void* mapping = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (mapping == MAP_FAILED) return;
  madvise(mapping, 1, MADV_DONTFORK);
  try {
    std::thread(munmap, mapping, 1).detach();
  } catch (const std::exception&) {
    munmap(mapping, 1);
  }
}

/// Repeats a read or a write until it has moved every byte. Returns 0 or the error.
template <class Byte, class Transfer>
int transfer_all(std::span<Byte> bytes, std::size_t position, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t moved = transfer(bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return moved == 0 ? ENODATA : errno;
    bytes = bytes.subspan(static_cast<std::size_t>(moved));
    position += static_cast<std::size_t>(moved);
  }
  return 0;
}

}  // namespace

PageFiles::PageFiles(std::string folder, std::size_t page_bytes, std::size_t writers)
    : folder_(folder.empty() ? default_folder() : std::move(folder)),
      page_bytes_(page_bytes),
      files_(std::min(writers, most_files)),
      forks_(forks_so_far()) {}

PageFiles::~PageFiles() {
  for (const File& file : files_) {
    if (file.descriptor < 0) continue;
    // A forked child has the descriptor too, and would keep the space in use.
    if (forks_ != forks_so_far()) {
      if (owner_ == getpid()) std::ignore = ftruncate(file.descriptor, 0);
    } else if (file.pages * page_bytes_ > slow_to_free_bytes) {
      close_in_background(file.descriptor);
      continue;
    }
    close(file.descriptor);
  }
}

PageFiles::Slot PageFiles::write(std::span<const std::byte> page) {
  for (std::uint32_t index = 0; index < files_.size(); ++index) {
    const std::unique_lock lock(files_[index].mutex, std::try_to_lock);
    if (lock) return write_to(index, page);
  }
  const auto index = static_cast<std::uint32_t>(written_ / page_bytes_ % files_.size());
  const std::lock_guard lock(files_[index].mutex);
  return write_to(index, page);
}

PageFiles::Slot PageFiles::write_to(std::uint32_t index, std::span<const std::byte> page) {
  File& file = files_[index];
  check_owner();
  if (file.descriptor < 0) {
    file.descriptor = open_nameless(folder_);
    if (file.descriptor < 0) fail("create", errno);
    owner_ = getpid();
  }
  if (file.free.empty()) {
    if (file.pages == file.free.capacity()) file.free.reserve(2 * std::size_t{file.pages} + 64);
    file.free.push_back(file.pages++);
  }
  const Slot slot{index, file.free.back()};
  const auto put = [&](auto... arguments) { return pwrite(file.descriptor, arguments...); };
  if (const int error = transfer_all(page, slot.page * page_bytes_, put)) fail("write", error);
  file.free.pop_back();
  written_ += page.size();
  return slot;
}

void PageFiles::read(Slot slot, std::size_t offset, std::span<std::byte> out) const {
  check_owner();
  const auto get = [&](auto... arguments) {
    return pread(files_[slot.file].descriptor, arguments...);
  };
  if (const int error = transfer_all(out, slot.page * page_bytes_ + offset, get)) {
    fail("read", error);
  }
}

void PageFiles::free(Slot slot) noexcept {
  File& file = files_[slot.file];
  const std::lock_guard lock(file.mutex);
  file.free.push_back(slot.page);
}

// Parent and child would write over each other's pages.
void PageFiles::check_owner() const {
  if (owner_ == 0 || owner_ == getpid()) return;
  throw IoError("a stream that has spilled cannot be read in a forked child; start it there anew");
}

void PageFiles::fail(const char* action, int error) const {
  const std::string cause =
      error == ENODATA ? "the file ended early" : std::generic_category().message(error);
  throw IoError(std::string("cannot ") + action + " a spill file in " + quote(folder_) + ": " +
                cause + "; choose another `spill_dir`, or raise the memory limit");
}

}  // namespace rabbet
