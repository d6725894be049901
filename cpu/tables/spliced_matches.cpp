// Matches in which nearly every probe row has one pair.

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/tables/matches.hpp"

namespace rabbet::cpu {
namespace {

/// Writes `row(i)` for each i below `count`. It goes on into the allocations' padding, so that most
/// runs take one step whatever their length.
template <class Row>
void write_run(std::size_t count, RowId* out, Row row) {
  constexpr RowId step = allocation_padding / sizeof(RowId);
  std::size_t done = 0;
  do {
    RowId rows[step];
    for (RowId j = 0; j < step; ++j) rows[j] = row(done + j);
    std::memcpy(out + done, rows, sizeof rows);
  } while ((done += step) < count);
}

/// With no list, each row is its own position.
void copy_rows(const Buffer<RowId>& list, std::size_t first, std::size_t count, RowId* out) {
  if (list.empty())
    return write_run(count, out, [=](std::size_t i) { return static_cast<RowId>(first + i); });
  write_run(count, out, [from = &list[first]](std::size_t i) { return from[i]; });
}

class SplicedMatches final : public Matches {
 public:
  SplicedMatches(RowPairs singles, Buffer<Splice> splices, Buffer<RowId> rows)
      : singles_(std::move(singles)), splices_(std::move(splices)), rows_(std::move(rows)) {}

  std::uint64_t size() const override { return singles_.size() + extra_before(splices_.size()); }

  RowPairs pairs(const Context& context, std::uint64_t first, std::size_t count) const override {
    const auto probe = context.allocate<RowId>(count);
    const auto build = context.allocate<RowId>(count);
    const auto last_pair = [](const Splice& splice) { return splice.at + splice.extra; };
    auto k = static_cast<std::size_t>(std::ranges::lower_bound(splices_, first, {}, last_pair) -
                                      splices_.begin());
    for (std::size_t done = 0; done < count;) {
      const std::uint64_t at = first + done - extra_before(k);
      const std::size_t next = k < splices_.size() ? splices_[k].at : singles_.size();
      const std::size_t taken =
          std::min(at < next ? next - at : length(k) - (at - next), count - done);
      if (at < next) {
        copy_rows(singles_.probe.rows, singles_.probe.first + at, taken, &probe[done]);
        copy_rows(singles_.build.rows, at, taken, &build[done]);
      } else {
        if (k + 32 < splices_.size())
          __builtin_prefetch(rows_.data() + (rows_.empty() ? 0 : splices_[k + 32].start));
        write_run(taken, &probe[done], [row = singles_.probe[next]](std::size_t) { return row; });
        copy_rows(rows_, splices_[k++].start + (at - next), taken, &build[done]);
      }
      done += taken;
    }
    return {Selection::sorted(probe), Selection::list(build, singles_.build.may_miss)};
  }

  HeavyRow heaviest() const override {
    HeavyRow heaviest;
    for (std::size_t k = 0; k < splices_.size(); ++k) {
      if (length(k) > heaviest.count) heaviest = {singles_.probe[splices_[k].at], length(k)};
    }
    return heaviest;
  }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t take,
                                  const Mask& done) const override {
    const auto probe = context.allocate<RowId>(singles_.size());
    const auto build = context.allocate<RowId>(singles_.size());
    const auto splices = context.allocate<Splice>(splices_.size());
    RowId kept = 0;
    std::size_t spliced = 0;
    for (std::size_t i = 0, k = 0, extra = 0; i < singles_.size(); ++i) {
      const bool several = k < splices_.size() && splices_[k].at == i;
      const std::size_t pairs = several ? length(k++) : 1;
      if (pairs <= skip || done[singles_.probe[i]] != 0) continue;
      if (several) {
        extra += std::min(pairs - skip, take) - 1;
        splices[spliced++] = {kept, static_cast<RowId>(splices_[k - 1].start + skip), extra};
      }
      probe[kept] = singles_.probe[i];
      build[kept++] = singles_.build[i];
    }
    return spliced_matches({Selection::sorted(probe.slice(0, kept)),
                            Selection::list(build.slice(0, kept), singles_.build.may_miss)},
                           splices.slice(0, spliced), rows_);
  }

 private:
  std::uint64_t extra_before(std::size_t k) const { return k == 0 ? 0 : splices_[k - 1].extra; }
  std::size_t length(std::size_t k) const { return splices_[k].extra - extra_before(k) + 1; }

  RowPairs singles_;
  Buffer<Splice> splices_;
  Buffer<RowId> rows_;
};

}  // namespace

std::unique_ptr<Matches> spliced_matches(RowPairs singles, Buffer<Splice> splices,
                                         Buffer<RowId> rows) {
  if (splices.empty()) return single_matches(std::move(singles));
  return std::make_unique<SplicedMatches>(std::move(singles), std::move(splices), std::move(rows));
}

}  // namespace rabbet::cpu
