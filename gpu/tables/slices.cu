#include "gpu/memory.hpp"
#include "gpu/tables/slices.cuh"

namespace rabbet::gpu {
namespace {

/// One for each thread of a block.
constexpr unsigned slices = block_threads;

RABBET_DEVICE unsigned slice_of(const HashTable& table, std::uint64_t code) {
  return static_cast<unsigned>(scale_hash(table.hash(code), slices));
}

struct CountSlices {
  static constexpr unsigned items = 32;
  struct Shared {
    std::uint32_t counts[slices];
  };
  struct Local {};

  HashTable table;
  CodesView codes;
  std::uint32_t* totals;

  RABBET_DEVICE void operator()(Block<CountSlices>& block) const {
    std::uint32_t* counts = block.shared.counts;
    block.step([&](unsigned slice, Local&) { counts[slice] = 0; });
    block.step([&](unsigned thread, Local&) {
      for (unsigned k = 0; k < items; ++k) {
        const std::size_t at = tile_row<items>(block.index, thread, k);
        if (codes.usable(at)) atomic_add(counts + slice_of(table, codes.code(at)), 1U);
      }
    });
    block.step([&](unsigned slice, Local&) {
      if (counts[slice] > 0) atomic_add(totals + slice, counts[slice]);
    });
  }
};

/// Turns each slice's count into its start. Runs as one block.
struct StartSlices {
  struct Shared {};
  struct Local {};

  std::uint32_t* totals;

  RABBET_DEVICE void operator()(Block<StartSlices>& block) const {
    block.scan(
        [&](unsigned slice, Local&) { return totals[slice]; },
        [&](unsigned slice, Local&, unsigned before, unsigned /*all*/) { totals[slice] = before; });
  }
};

/// Orders a tile in shared memory first, so that each slice's part goes out as one stretch.
struct MoveToSlices {
  static constexpr unsigned items = 12;
  struct Shared {
    std::uint64_t codes[items * block_threads];
    RowId rows[items * block_threads];
    std::uint32_t next[slices];   ///< A slice's count; then its next free place in the tile.
    std::uint32_t shift[slices];  ///< From a place in the tile to one in the output; it may wrap.
    std::uint32_t count;
  };
  struct Local {
    std::uint64_t codes[items];
  };

  HashTable table;
  CodesView codes;
  std::uint32_t* cursors;
  std::uint64_t* out_codes;
  RowId* out_rows;

  RABBET_DEVICE void operator()(Block<MoveToSlices>& block) const {
    Shared& shared = block.shared;
    block.step([&](unsigned slice, Local&) { shared.next[slice] = 0; });
    block.step([&](unsigned thread, Local& own) {
      RABBET_UNROLL
      for (unsigned k = 0; k < items; ++k) {
        const std::size_t at = tile_row<items>(block.index, thread, k);
        own.codes[k] = at < codes.size ? codes.code(at) : 0;
      }
      RABBET_UNROLL
      for (unsigned k = 0; k < items; ++k) {
        if (codes.usable(tile_row<items>(block.index, thread, k)))
          atomic_add(shared.next + slice_of(table, own.codes[k]), 1U);
      }
    });
    block.scan([&](unsigned slice, Local&) { return shared.next[slice]; },
               [&](unsigned slice, Local&, unsigned before, unsigned all) {
                 shared.shift[slice] = atomic_add(cursors + slice, shared.next[slice]) - before;
                 shared.next[slice] = before;
                 if (slice == 0) shared.count = all;
               });
    block.step([&](unsigned thread, Local& own) {
      RABBET_UNROLL
      for (unsigned k = 0; k < items; ++k) {
        const std::size_t at = tile_row<items>(block.index, thread, k);
        if (!codes.usable(at)) continue;
        const std::uint32_t place = atomic_add(shared.next + slice_of(table, own.codes[k]), 1U);
        shared.codes[place] = own.codes[k];
        shared.rows[place] = codes.row(at);
      }
    });
    block.step([&](unsigned thread, Local&) {
      for (std::uint32_t place = thread; place < shared.count; place += block_threads) {
        const std::uint32_t to = place + shared.shift[slice_of(table, shared.codes[place])];
        out_codes[to] = shared.codes[place];
        out_rows[to] = shared.rows[place];
      }
    });
  }
};

}  // namespace

Codes order_by_slice(const Context& context, const CodesView& codes, const HashTable& table) {
  const auto cursors = make_filled<std::uint32_t>(context.working, slices, 0);
  const auto ordered = make<std::uint64_t>(context.working, codes.size);
  const auto rows = make<RowId>(context.working, codes.size);
  run_blocks(ceil_div(codes.size, CountSlices::items * block_threads),
             CountSlices{table, codes, cursors.data()});
  run_blocks(1, StartSlices{cursors.data()});
  run_blocks(ceil_div(codes.size, MoveToSlices::items * block_threads),
             MoveToSlices{table, codes, cursors.data(), ordered.data(), rows.data()});
  const std::size_t size = codes.rejected == nullptr ? codes.size : read_one(cursors.end() - 1);
  return {{.size = size, .values = ordered.data(), .rows = rows.data()},
          {ordered.owner(), rows.owner()}};
}

}  // namespace rabbet::gpu
