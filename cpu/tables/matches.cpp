#include "cpu/tables/matches.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/single_matches.hpp"
#include "cpu/missing_rows.hpp"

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

constexpr std::size_t most_step = allocation_padding / sizeof(RowId);

/// Writes `count` pairs from pair `first` on, which lies in stretch `i`. Returns whether any has no
/// build row. It copies `step` at a time, into the allocations' padding if need be, so that most
/// stretches take one step whatever their length.
template <std::size_t step, bool listed>
bool expand_all(const Stretches& in, std::size_t i, std::uint64_t first, std::size_t count,
                RowId* __restrict probe, RowId* __restrict build) {
  const RowId* starts = in.starts.data();
  const RowId* rows = in.rows.data();
  const std::uint64_t* ends = in.ends.data();
  const Selection probed = in.probe;
  const std::size_t last = probed.size - 1;
  RowId any_missing = 0;
  auto skip = static_cast<RowId>(first - (i == 0 ? 0 : ends[i - 1]));
  for (std::size_t done = 0; done < count; ++i, skip = 0) {
    if constexpr (listed) {
      const RowId* later = rows + readable(starts[std::min(i + 64, last)]);
      __builtin_prefetch(later);
      if (step == most_step) __builtin_prefetch(later + step - 1);
    }
    const std::size_t end = std::min(ends[i] - first, count);
    const auto missing = static_cast<RowId>(~presence(starts[i]));
    const RowId row = probed[i];
    any_missing |= missing;
    RowId from = readable(starts[i]) + skip;
    do {
      RowId taken[step];
      for (RowId j = 0; j < step; ++j)
        taken[j] = (listed ? rows[std::size_t{from} + j] : from + j) | missing;
      std::memcpy(build + done, taken, sizeof taken);
      std::fill_n(probe + done, step, row);
      from += step;
      done += step;
    } while (done < end);
    done = end;
  }
  return any_missing != 0;
}

class StretchMatches final : public Matches {
 public:
  explicit StretchMatches(Stretches stretches) : in_(std::move(stretches)) {}

  std::uint64_t size() const override { return before(in_.probe.size); }

  RowPairs pairs(const Context& context, std::uint64_t first, std::size_t count) const override {
    const auto probe = context.allocate<RowId>(count);
    const auto build = context.allocate<RowId>(count);
    const auto from =
        static_cast<std::size_t>(std::ranges::upper_bound(in_.ends, first) - in_.ends.begin());
    const auto expand = size() <= 3 * in_.probe.size
                            ? in_.rows.empty() ? expand_all<4, false> : expand_all<4, true>
                        : in_.rows.empty() ? expand_all<most_step, false>
                                           : expand_all<most_step, true>;
    const bool missed = count > 0 && expand(in_, from, first, count, probe.data(), build.data());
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
  std::uint64_t before(std::size_t i) const { return i == 0 ? 0 : in_.ends[i - 1]; }
  std::size_t length(std::size_t i) const { return in_.ends[i] - before(i); }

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
