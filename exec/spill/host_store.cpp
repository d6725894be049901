#include "exec/spill/host_store.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "core/footprint.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/flat_batches.hpp"
#include "exec/spill/page_files.hpp"

namespace rabbet {
namespace {

class HostStore final : public Store {
 public:
  HostStore(const Room& room, BudgetPtr overflow, std::string folder)
      : room_(room),
        overflow_(std::move(overflow)),
        folder_(std::move(folder)),
        flat_(room.outward()) {}

  SpoolPtr make_spool(Schema schema) override;
  std::size_t resident_bytes() const override { return resident_bytes_; }
  std::uint64_t spilled_bytes() const override { return files_ ? files_->written_bytes() : 0; }

  void shed(std::size_t bytes) override {
    const std::size_t target = resident_bytes_ - std::min(resident_bytes(), bytes);
    for (auto spool = spools_.begin(); spool != spools_.end() && resident_bytes_ > target;
         ++spool) {
      (*spool)->evict();
    }
  }

 private:
  friend class PagedSpool;

  PageFiles& files() {
    const std::lock_guard lock(mutex_);
    return files_ ? *files_ : files_.emplace(folder_, room_.page_bytes(), room_.context().threads);
  }

  /// Empty if there is no room.
  Buffer<std::byte> overflow_page() const {
    if (!overflow_ || overflow_->available() < room_.page_bytes()) return {};
    try {
      return allocate_pages(overflow_, room_.page_bytes());
    } catch (const LimitReached&) {
      return {};  // Another call took it meanwhile.
    }
  }

  const Room& room_;
  BudgetPtr overflow_;
  std::string folder_;
  FlatBatches flat_;
  std::mutex mutex_;
  std::optional<PageFiles> files_;
  std::list<Spool*> spools_;  ///< The newest first.
  std::atomic<std::size_t> resident_bytes_ = 0;
};

/// Flat batches, end to end in pages. The first pages are evicted and the others in working memory.
class PagedSpool final : public Spool {
 public:
  PagedSpool(HostStore& store, Schema schema)
      : store_(store),
        room_(store.room_),
        page_bytes_(room_.page_bytes()),
        schema_(std::move(schema)),
        entry_(store.spools_.insert(store.spools_.begin(), this)) {}

  ~PagedSpool() override {
    free_pages(slots_.size() + pages_.size());
    store_.spools_.erase(entry_);
  }

  const Schema& schema() const override { return schema_; }
  Extent size() const override { return size_; }
  bool resident() const override { return !evicted_; }

  void append(const Batch& batch) override {
    if (batch.rows == 0) return;
    if (segments_.empty() || segments_.back().end != end_ || is_full(segments_.back(), batch)) {
      segments_.push_back({end_, end_, 0});
    }
    const std::uint64_t before = end_;
    store_.flat_.write(batch, [&](std::span<const std::byte> bytes) { write(bytes); });
    segments_.back().end = end_;
    segments_.back().rows += batch.rows;
    size_ += {batch.rows, end_ - before};
    room_.context().expect(batch.rows);
  }

  void close() override {
    if (evicted_) evict();
  }

  void evict() override {
    evicted_ = true;
    write_pages();
    end_ = slots_.size() * page_bytes_;
  }

  Generator<Batch> read(bool last) override {
    close();
    if (!last) room_.context().expect(size_.rows);
    for (std::size_t first = 0; first < segments_.size();) {
      std::vector<std::vector<Batch>> wave(wave_from(first));
      room_.ops().for_each(room_.context(), wave.size(),
                           [&](std::size_t i) { wave[i] = load(segments_[first + i]); });
      first += wave.size();
      if (last) free_pages(segments_[first - 1].end / page_bytes_);
      for (std::vector<Batch>& batches : wave) {
        for (Batch& batch : batches) {
          room_.context().advance(batch.rows);
          co_yield std::move(batch);
        }
      }
    }
  }

 private:
  /// Whole flat batches that are read back as one.
  struct Segment {
    std::uint64_t begin, end, rows;
  };

  bool is_full(const Segment& segment, const Batch& next) const {
    return segment.rows + next.rows > room_.batch_rows(0) ||
           segment.end - segment.begin + footprint(next) > room_.batch_bytes();
  }

  std::size_t wave_from(std::size_t first) const {
    std::size_t count = 1;
    while (count < room_.wave_size() && first + count < segments_.size() &&
           segments_[first + count - 1].end - segments_[first].begin <
               room_.wave_size() * room_.batch_bytes()) {
      ++count;
    }
    return count;
  }

  void write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const std::size_t at = end_ % page_bytes_;
      if (at == 0) turn_page();
      const std::size_t count = std::min(bytes.size(), page_bytes_ - at);
      std::memcpy(&pages_.back()[at], bytes.data(), count);
      bytes = bytes.subspan(count);
      end_ += count;
    }
  }

  // The first spools to find memory short make room for the others, which so stay resident.
  void turn_page() {
    evicted_ = evicted_ || (!pages_.empty() && room_.spare() < page_bytes_);
    Buffer<std::byte> page = evicted_ && !pages_.empty() ? pages_.back() : Buffer<std::byte>();
    if (evicted_) write_pages();
    pages_.push_back(page.empty() ? allocate_pages(room_.context().working, page_bytes_) : page);
    store_.resident_bytes_ += page_bytes_;
  }

  void write_pages() {
    for (Buffer<std::byte>& page : pages_) {
      if (page.empty()) {
        slots_.emplace_back();
        continue;
      }
      room_.context().check_stop();
      const std::size_t used = std::min(page_bytes_, end_ - slots_.size() * page_bytes_);
      write_page({page.data(), used});
      drop(page);
    }
    pages_.clear();
  }

  void write_page(std::span<const std::byte> bytes) {
    if (const Buffer<std::byte> copy = store_.overflow_page(); !copy.empty()) {
      std::ranges::copy(bytes, copy.begin());
      overflowed_.emplace(slots_.size(), copy);
      slots_.emplace_back();
      return;
    }
    slots_.push_back(store_.files().write(bytes));
    room_.context().spilled(bytes.size());
  }

  void drop(Buffer<std::byte>& page) {
    if (!page.empty()) store_.resident_bytes_ -= page_bytes_;
    page = {};
  }

  void free_pages(std::size_t end) {
    for (; freed_ < end; ++freed_) {
      if (overflowed_.erase(freed_) > 0) continue;
      freed_ < slots_.size() ? store_.files_->free(slots_[freed_])
                             : drop(pages_[freed_ - slots_.size()]);
    }
  }

  std::vector<Batch> load(const Segment& segment) const {
    const auto bytes = allocate_bytes(room_.context().working, segment.end - segment.begin);
    for (std::uint64_t at = segment.begin; at < segment.end;) {
      const std::size_t page = at / page_bytes_;
      const std::size_t offset = at % page_bytes_;
      const std::span out(&bytes[at - segment.begin],
                          std::min(page_bytes_ - offset, segment.end - at));
      if (const auto held = overflowed_.find(page); held != overflowed_.end()) {
        std::memcpy(out.data(), &held->second[offset], out.size());
      } else if (page < slots_.size()) {
        store_.files_->read(slots_[page], offset, out);
      } else {
        std::memcpy(out.data(), &pages_[page - slots_.size()][offset], out.size());
      }
      at += out.size();
    }
    return united(room_, store_.flat_.read(schema_, bytes));
  }

  HostStore& store_;
  const Room& room_;
  const std::size_t page_bytes_;
  Schema schema_;
  std::list<Spool*>::iterator entry_;
  Extent size_;
  std::vector<Segment> segments_;
  std::vector<PageFiles::Slot> slots_;
  std::map<std::size_t, Buffer<std::byte>> overflowed_;  ///< By page; their slots are blank.
  std::vector<Buffer<std::byte>> pages_;
  std::uint64_t end_ = 0;  ///< Counts through all the pages.
  std::size_t freed_ = 0;  ///< Pages.
  bool evicted_ = false;
};

SpoolPtr HostStore::make_spool(Schema schema) {
  return std::make_shared<PagedSpool>(*this, std::move(schema));
}

}  // namespace

std::unique_ptr<Store> make_host_store(const Room& room, BudgetPtr overflow, std::string folder) {
  return std::make_unique<HostStore>(room, std::move(overflow), std::move(folder));
}

}  // namespace rabbet
