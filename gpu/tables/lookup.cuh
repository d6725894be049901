#pragma once

// The probe kernels, over any table. A `Table` has `start(code)`, which issues its first load, and
// `finish(code, what was loaded)`, which gives a row or `no_row`.

#include <cstddef>
#include <cstdint>

#include "core/operators.hpp"
#include "gpu/keys/codes.cuh"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"

namespace rabbet::gpu {

inline constexpr unsigned lookup_items = 4;
inline constexpr unsigned lookup_tile = lookup_items * block_threads;

/// Looks up one thread's part of a tile, with all its loads in flight at once.
template <class Table>
RABBET_DEVICE void look_up(const Table& table, const CodesView& codes, std::size_t tile,
                           unsigned thread, RowId (&found)[lookup_items]) {
  std::uint64_t code[lookup_items];
  decltype(table.start(0)) loaded[lookup_items];
  RABBET_UNROLL
  for (unsigned k = 0; k < lookup_items; ++k) {
    const std::size_t at = tile_row<lookup_items>(tile, thread, k);
    code[k] = codes.code(at < codes.size ? at : codes.size - 1);
  }
  RABBET_UNROLL
  for (unsigned k = 0; k < lookup_items; ++k) loaded[k] = table.start(code[k]);
  RABBET_UNROLL
  for (unsigned k = 0; k < lookup_items; ++k) {
    const bool usable = codes.usable(tile_row<lookup_items>(tile, thread, k));
    found[k] = usable ? table.finish(code[k], loaded[k]) : no_row;
  }
}

/// `Out` is `RowId` for rows, or a byte for a mask.
template <class Table, class Out>
struct FindEach {
  Table table;
  CodesView codes;
  Out* out;

  RABBET_DEVICE void operator()(std::size_t i) const {
    const std::size_t tile = i / block_threads;
    const auto thread = static_cast<unsigned>(i % block_threads);
    RowId found[lookup_items];
    look_up(table, codes, tile, thread, found);
    RABBET_UNROLL
    for (unsigned k = 0; k < lookup_items; ++k) {
      const std::size_t at = tile_row<lookup_items>(tile, thread, k);
      if (at >= codes.size) return;
      if constexpr (sizeof(Out) == 1) {
        out[at] = found[k] != no_row ? 1 : 0;
      } else {
        stream_out(out + at, found[k]);
      }
    }
  }
};

template <class Table, class Out>
void find_each(const Table& table, const CodesView& codes, const Buffer<Out>& out) {
  for_each(ceil_div(codes.size, lookup_tile) * block_threads,
           FindEach<Table, Out>{table, codes, out.data()});
}

/// Probes a tile, lines its hits up in shared memory, and appends them with one atomic.
template <class Table>
struct AppendHits {
  struct Shared {
    RowId probe[lookup_tile], build[lookup_tile];
    std::uint32_t count, first;
  };
  struct Local {
    RowId found[lookup_items];
  };

  Table table;
  CodesView codes;
  RowId *probe, *build;  ///< With room for every code.
  std::uint32_t* total;

  RABBET_DEVICE void operator()(Block<AppendHits>& block) const {
    Shared& shared = block.shared;
    const auto count_hits = [&](unsigned thread, Local& own) {
      look_up(table, codes, block.index, thread, own.found);
      unsigned hits = 0;
      RABBET_UNROLL
      for (const RowId row : own.found) hits += row != no_row ? 1 : 0;
      return hits;
    };
    block.scan(count_hits, [&](unsigned thread, Local& own, unsigned before, unsigned hits) {
      if (thread == 0) {
        shared.count = hits;
        shared.first = hits == 0 ? 0 : atomic_add(total, hits);
      }
      RABBET_UNROLL
      for (unsigned k = 0; k < lookup_items; ++k) {
        if (own.found[k] == no_row) continue;
        shared.probe[before] = codes.row(tile_row<lookup_items>(block.index, thread, k));
        shared.build[before++] = own.found[k];
      }
    });
    block.step([&](unsigned thread, Local& /*own*/) {
      for (unsigned i = thread; i < shared.count; i += block_threads) {
        stream_out(probe + shared.first + i, shared.probe[i]);
        stream_out(build + shared.first + i, shared.build[i]);
      }
    });
  }
};

template <class Table>
RowPairs append_hits(const Context& context, const Table& table, const CodesView& codes) {
  const auto probe = make<RowId>(context.working, codes.size);
  const auto build = make<RowId>(context.working, codes.size);
  const auto total = make_filled<std::uint32_t>(context.working, 1, 0);
  run_blocks(ceil_div(codes.size, lookup_tile),
             AppendHits<Table>{table, codes, probe.data(), build.data(), total.data()});
  const std::size_t count = read_one(total.data());
  // A list that is kept should not hold on to much more than it uses.
  const auto trimmed = [&](const Buffer<RowId>& rows) {
    const Selection used = Selection::list(rows.slice(0, count));
    if (count > rows.size() / 4) return used;
    const auto copy = make<RowId>(context.working, count);
    write_rows(used, 0, copy);
    return Selection::list(copy);
  };
  return {trimmed(probe), trimmed(build)};
}

}  // namespace rabbet::gpu
