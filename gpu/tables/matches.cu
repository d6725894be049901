#include <utility>

#include "core/single_matches.hpp"
#include "gpu/primitives.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"
#include "gpu/tables/matches.hpp"

namespace rabbet::gpu {
namespace {

/// Set for each probe row that is not done.
Mask open_rows(const Context& context, const Selection& probe, const Mask& done) {
  const Mask mask = make<std::uint8_t>(context.working, probe.size);
  const RowsView rows(probe);
  const std::uint8_t* closed = done.data();
  std::uint8_t* open = mask.data();
  for_each(probe.size, [=] RABBET_DEVICE(std::size_t i) { open[i] = closed[rows[i]] ^ 1; });
  return mask;
}

class SingleMatches final : public SingleMatchesBase {
 public:
  using SingleMatchesBase::SingleMatchesBase;

  HeavyRow heaviest() const override {
    if (size() == 0) return {};
    return {pairs_.probe.is_run() ? pairs_.probe.first : read_one(pairs_.probe.rows.data()), 1};
  }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t /*take*/,
                                  const Mask& done) const override {
    if (skip > 0) return single_matches({});
    const Selection kept = select_mask(context, open_rows(context, pairs_.probe, done), true);
    return single_matches(
        {pick_rows(context, pairs_.probe, kept), pick_rows(context, pairs_.build, kept)});
  }
};

struct StretchesView {
  RowsView probe;
  const RowId* starts;
  const std::uint64_t* ends;  ///< Of each stretch, counted in pairs.
  const RowId* rows;
  std::size_t size;

  RABBET_DEVICE std::uint64_t before(std::size_t i) const { return i == 0 ? 0 : ends[i - 1]; }
  RABBET_DEVICE std::uint64_t length(std::size_t i) const { return ends[i] - before(i); }
};

/// One thread for each pair, so that a hot key is no slower than any other. A first pass finds the
/// stretch where each tile of pairs begins, which leaves each thread a short search.
void expand(const Context& context, StretchesView in, std::uint64_t first, const RowPairs& out) {
  constexpr std::size_t tile = 256;
  const auto tile_list = make<RowId>(context.working, ceil_div(out.size(), tile) + 1);
  RowId* tiles = tile_list.data();
  for_each(tile_list.size(), [=] RABBET_DEVICE(std::size_t t) {
    tiles[t] = static_cast<RowId>(first_above(in.ends, 0, in.size, first + t * tile));
  });
  RowId* probe = out.probe.rows.data();
  RowId* build = out.build.rows.data();
  for_each(out.size(), [=] RABBET_DEVICE(std::size_t k) {
    const std::size_t i = first_above(in.ends, tiles[k / tile], tiles[k / tile + 1], first + k);
    const RowId start = in.starts[i];
    const auto at = static_cast<RowId>(start + (first + k - in.before(i)));
    stream_out(probe + k, in.probe[i]);
    stream_out(build + k, start == no_row || in.rows == nullptr ? at : in.rows[at]);
  });
}

HeavyRow find_heaviest(const Context& context, StretchesView in) {
  const auto found = reduce<Heaviest>(context, in.size, [=] RABBET_DEVICE(std::size_t i) {
    return Heaviest{in.probe[i], static_cast<RowId>(in.length(i))};
  });
  return {found.row, found.count};
}

void close_short_stretches(StretchesView in, std::size_t skip, const Mask& mask) {
  std::uint8_t* open = mask.data();
  for_each(in.size, [=] RABBET_DEVICE(std::size_t i) {
    if (in.length(i) <= skip) open[i] = 0;
  });
}

void cut_stretches(StretchesView in, RowsView kept, std::size_t skip, std::size_t take,
                   const Stretches& out) {
  RowId* starts = out.starts.data();
  std::uint64_t* lengths = out.lengths.data();
  for_each(out.starts.size(), [=] RABBET_DEVICE(std::size_t k) {
    const std::uint64_t rest = in.length(kept[k]) - skip;
    starts[k] = static_cast<RowId>(in.starts[kept[k]] + skip);
    lengths[k] = rest < take ? rest : take;
  });
}

class StretchMatches final : public Matches {
 public:
  StretchMatches(const Context& context, Stretches stretches)
      : context_(context), in_(std::move(stretches)), size_(running_sum(context, in_.lengths)) {}

  std::uint64_t size() const override { return size_; }

  RowPairs pairs(const Context& context, std::uint64_t first, std::size_t count) const override {
    RowPairs out{Selection::list(make<RowId>(context.working, count)),
                 Selection::list(make<RowId>(context.working, count), in_.may_miss)};
    expand(context, view(), first, out);
    if (size_ == in_.probe.size) out.probe = in_.probe.slice(first, count);
    return out;
  }

  HeavyRow heaviest() const override { return find_heaviest(context_, view()); }

  std::unique_ptr<Matches> window(const Context& context, std::size_t skip, std::size_t take,
                                  const Mask& done) const override {
    const Mask open = open_rows(context, in_.probe, done);
    close_short_stretches(view(), skip, open);
    const Selection kept = select_mask(context, open, true);
    Stretches out{pick_rows(context, in_.probe, kept), make<RowId>(context.working, kept.size),
                  make<std::uint64_t>(context.working, kept.size), in_.rows, in_.may_miss};
    cut_stretches(view(), RowsView(kept), skip, take, out);
    return stretch_matches(context, std::move(out));
  }

 private:
  StretchesView view() const {
    return {RowsView(in_.probe), in_.starts.data(), in_.lengths.data(),
            in_.rows.empty() ? nullptr : in_.rows.data(), in_.probe.size};
  }

  Context context_;
  Stretches in_;
  std::uint64_t size_;
};

}  // namespace

std::unique_ptr<Matches> single_matches(RowPairs pairs) {
  return std::make_unique<SingleMatches>(std::move(pairs));
}

std::unique_ptr<Matches> stretch_matches(const Context& context, Stretches stretches) {
  return std::make_unique<StretchMatches>(context, std::move(stretches));
}

}  // namespace rabbet::gpu
