#include "cpu/tables/matches.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/single_matches.hpp"

namespace rabbet::cpu {
namespace {

class SingleMatches final : public SingleMatchesBase {
 public:
  using SingleMatchesBase::SingleMatchesBase;

  HeavyRow heaviest() const override {
    return size() == 0 ? HeavyRow{} : HeavyRow{pairs_.probe[0], 1};
  }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t /*take*/,
                                  const Mask& done) const override {
    const std::size_t count = skip == 0 ? pairs_.size() : 0;
    const auto probe = context.allocate<RowId>(count);
    const auto build = context.allocate<RowId>(count);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      probe[kept] = pairs_.probe[i];
      build[kept] = pairs_.build[i];
      kept += done[probe[kept]] == 0 ? 1 : 0;
    }
    return single_matches({Selection::sorted(probe.slice(0, kept)),
                           Selection::list(build.slice(0, kept), pairs_.build.may_miss)});
  }
};

class StretchMatches final : public Matches {
 public:
  explicit StretchMatches(Stretches stretches) : in_(std::move(stretches)) {}

  std::uint64_t size() const override { return before(in_.probe.size); }

  RowPairs pairs(const Context& context, std::uint64_t first, std::size_t count) const override {
    const auto probe = context.allocate<RowId>(count);
    const auto build = context.allocate<RowId>(count);
    bool missed = false;
    auto i = static_cast<std::size_t>(std::ranges::upper_bound(in_.ends, first) - in_.ends.begin());
    for (std::size_t done = 0, skip = first - before(i); done < count; ++i, skip = 0) {
      const std::size_t length = std::min(in_.ends[i] - first, count) - done;
      missed |= in_.starts[i] == no_row;
      prefetch(i + 64);
      expand(i, skip, length, &probe[done], &build[done]);
      done += length;
    }
    const bool one_each = size() == in_.probe.size;
    return {one_each ? in_.probe.slice(first, count) : Selection::sorted(probe),
            Selection::list(build, missed)};
  }

  HeavyRow heaviest() const override {
    HeavyRow heaviest;
    for (std::size_t i = 0; i < in_.probe.size; ++i) {
      if (length(i) > heaviest.count) heaviest = {in_.probe[i], length(i)};
    }
    return heaviest;
  }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t take,
                                  const Mask& done) const override {
    const auto probe = context.allocate<RowId>(in_.probe.size);
    const auto starts = context.allocate<RowId>(in_.probe.size);
    const auto ends = context.allocate<std::uint64_t>(in_.probe.size);
    std::size_t kept = 0;
    for (std::size_t i = 0, total = 0; i < in_.probe.size; ++i) {
      if (length(i) <= skip || done[in_.probe[i]] != 0) continue;
      total += std::min(length(i) - skip, take);
      probe[kept] = in_.probe[i];
      starts[kept] = static_cast<RowId>(in_.starts[i] + skip);
      ends[kept++] = total;
    }
    return stretch_matches({Selection::sorted(probe.slice(0, kept)), starts.slice(0, kept),
                            ends.slice(0, kept), in_.rows});
  }

 private:
  static constexpr std::size_t step = allocation_padding / sizeof(RowId);

  std::uint64_t before(std::size_t i) const { return i == 0 ? 0 : in_.ends[i - 1]; }
  std::size_t length(std::size_t i) const { return in_.ends[i] - before(i); }

  void prefetch(std::size_t i) const {
    if (i < in_.starts.size() && in_.starts[i] < in_.rows.size()) {
      __builtin_prefetch(&in_.rows[in_.starts[i]]);
      __builtin_prefetch(&in_.rows[in_.starts[i]] + step - 1);
    }
  }

  /// Copies a fixed number at a time, into the allocations' padding if need be: most stretches then
  /// take one step, whatever their length.
  void expand(std::size_t i, std::size_t skip, std::size_t length, RowId* __restrict probe,
              RowId* __restrict build) const {
    const RowId row = in_.probe[i];
    const bool listed = !in_.rows.empty() && in_.starts[i] != no_row;
    const auto start = static_cast<RowId>(in_.starts[i] + skip);
    for (std::size_t at = 0; at < length; at += step) {
      for (std::size_t j = 0; j < step; ++j) probe[at + j] = row;
      if (listed) {
        std::memcpy(build + at, &in_.rows[start + at], allocation_padding);
      } else {
        std::iota(build + at, build + at + step, static_cast<RowId>(start + at));
      }
    }
  }

  Stretches in_;
};

}  // namespace

std::unique_ptr<Matches> single_matches(RowPairs pairs) {
  return std::make_unique<SingleMatches>(std::move(pairs));
}

std::unique_ptr<Matches> stretch_matches(Stretches stretches) {
  return std::make_unique<StretchMatches>(std::move(stretches));
}

}  // namespace rabbet::cpu
