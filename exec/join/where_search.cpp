#include "exec/join/where_search.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "exec/join/extremes.hpp"
#include "exec/join/where_index.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

// What searching costs, in tests of one pair.
constexpr std::uint64_t per_batch = 1 << 16;
constexpr std::uint64_t per_probe_row = 256;
constexpr std::uint64_t per_build_row = 64;
constexpr std::uint64_t per_partner = 32;

using Box = BoxTree::Box;

/// Calls `use(row, box)` from several threads.
void for_each_box(const Engine& engine, const WhereIndex& index, const Batch& probe,
                  FunctionRef<void(std::size_t, const Box&)> use) {
  constexpr std::size_t step = 1024;
  engine.ops.for_each(engine.context, ceil_div(probe.rows, step), [&](std::size_t i) {
    index.for_each_box(probe, i * step, std::min(step, probe.rows - i * step), use);
  });
}

std::size_t key_rows(const Box& box) { return box.points.high - box.points.low; }

/// A row's partners, or if they are a large share of its key's rows, all of those. Only the counts
/// are kept, since the pairs may not fit in memory; `pairs` searches again.
class SearchedMatches final : public Matches {
 public:
  SearchedMatches(const Engine& engine, const WhereIndex& index, const Batch& probe,
                  std::unique_ptr<Matches> all)
      : index_(index),
        probe_(probe),
        all_(std::move(all)),
        starts_(engine.context.allocate<std::uint64_t>(probe.rows + 1)) {
    std::ranges::fill(starts_, 0);
    for_each_box(engine, index, probe, [&](std::size_t row, const Box& box) {
      const std::size_t most = std::max(key_rows(box) / per_partner, per_probe_row);
      std::size_t count = 0;
      const bool few = index.tree().search(box, [&](RowId) { return ++count <= most; });
      starts_[row + 1] = few ? count : key_rows(box);
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  std::uint64_t size() const override { return starts_[probe_.rows]; }

  RowPairs pairs(const Context& context, std::uint64_t first, std::size_t count) const override {
    const auto probe = context.allocate<RowId>(count);
    const auto build = context.allocate<RowId>(count);
    const std::size_t first_row = row_at(first);
    const std::size_t rows = count == 0 ? 0 : row_at(first + count - 1) + 1 - first_row;
    index_.for_each_box(probe_, first_row, rows, [&](std::size_t row, const Box& box) {
      const std::uint64_t from = std::max(starts_[row], first);
      const std::size_t size = std::min(starts_[row + 1], first + count) - from;
      if (size == 0) return;
      std::fill_n(&probe[from - first], size, static_cast<RowId>(row));
      std::ranges::copy(partners(context, row, box, from - starts_[row], size),
                        &build[from - first]);
    });
    return {Selection::sorted(probe), Selection::list(build)};
  }

  HeavyRow heaviest() const override { return all_->heaviest(); }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t take,
                                  const Mask& done) const override {
    return all_->window(context, skip, take, done);
  }

 private:
  std::size_t row_at(std::uint64_t pair) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, pair) - starts_.begin()) - 1;
  }

  Buffer<RowId> partners(const Context& context, std::size_t row, const Box& box, std::size_t skip,
                         std::size_t take) const {
    const std::size_t count = starts_[row + 1] - starts_[row];
    if (count == key_rows(box) && count > per_probe_row) {
      const auto rows = context.allocate<RowId>(take);
      const Selection taken = index_.key_matches(probe_, row, 1)->pairs(context, skip, take).build;
      for (std::size_t i = 0; i < take; ++i) rows[i] = taken[i];
      return rows;
    }
    const auto found = context.allocate<RowId>(count);
    RowId* out = found.data();
    index_.tree().search(box, [&](RowId point) {
      *out++ = index_.row_of(point);
      return out != found.end();
    });
    Buffer<RowId> wanted = found.slice(skip, take);
    std::nth_element(found.begin(), wanted.begin(), found.end());
    std::nth_element(wanted.begin(), wanted.end(), found.end());
    std::ranges::sort(wanted);
    return wanted;
  }

  const WhereIndex& index_;
  const Batch& probe_;
  std::unique_ptr<Matches> all_;
  Buffer<std::uint64_t> starts_;  ///< Of each row's pairs, and the last one's end.
};

}  // namespace

std::shared_ptr<WhereSearch> WhereSearch::of(const Engine& engine, const JoinJob& job, Side build,
                                             std::shared_ptr<const KeyTable> table) {
  if (job.spec.conditions.empty() || (is_existence(job.spec.kind) && extremes_decide(job.spec)) ||
      engine.ops.backend() != Backend::cpu || table->heaviest().count <= per_probe_row) {
    return nullptr;
  }
  return std::make_shared<WhereSearch>(engine, job, build, std::move(table));
}

WhereSearch::WhereSearch(const Engine& engine, JoinJob job, Side build,
                         std::shared_ptr<const KeyTable> table)
    : engine_(engine.intermediate()),
      job_(std::move(job)),
      build_(build),
      table_(std::move(table)) {}

WhereSearch::~WhereSearch() = default;

std::size_t WhereSearch::index_bytes() const {
  return WhereIndex::bytes_to_make(job_.tables[build_].rows(), job_.spec.conditions.size());
}

void WhereSearch::reserve_memory() {
  if (job_.spec.may_split) reserved_.emplace(engine_.context.working).add(index_bytes());
}

void WhereSearch::make_index() {
  // The other threads' batches need memory meanwhile.
  if (!job_.spec.may_split && index_bytes() > engine_.context.working->available() / 2) return;
  const bool streamed = reserved_.has_value();
  reserved_.reset();
  try {
    index_ = std::make_unique<WhereIndex>(engine_, job_, build_, table_);
  } catch (const LimitReached&) {
    // A whole join starts again in parts. A streamed one cannot, and tests every pair.
    if (job_.spec.may_split && !streamed) throw;
  }
}

bool WhereSearch::suits(const Batch& probe, std::uint64_t pairs) {
  return pairs > std::max(per_batch, per_probe_row * probe.rows);
}

bool WhereSearch::ready(std::uint64_t pairs) {
  const std::lock_guard lock(mutex_);
  if (!tried_ && (pairs_ += pairs) > per_build_row * job_.tables[build_].rows()) {
    tried_ = true;
    make_index();
  }
  return index_ != nullptr;
}

std::unique_ptr<Matches> WhereSearch::narrow(const Batch& probe,
                                             std::unique_ptr<Matches> all) const {
  return std::make_unique<SearchedMatches>(engine_, *index_, probe, std::move(all));
}

void WhereSearch::mark_probe_rows(const Batch& probe, const Mask& marks) const {
  for_each_box(engine_, *index_, probe, [&](std::size_t row, const Box& box) {
    if (marks[row] == 0 && !index_->tree().search(box, [](RowId) { return false; })) marks[row] = 1;
  });
}

void WhereSearch::mark_build_rows(const Batch& probe, const Mask& marks) {
  const std::lock_guard lock(mutex_);
  index_->for_each_box(probe, 0, probe.rows, [&](std::size_t, const Box& box) {
    index_->tree().remove(box, [&](RowId point) {
      std::atomic_ref(marks[index_->row_of(point)]).store(1, std::memory_order_relaxed);
    });
  });
}

}  // namespace rabbet
