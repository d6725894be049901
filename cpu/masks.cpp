#include "cpu/masks.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <numeric>
#include <vector>

#include "core/types.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

/// A row costs these loops well under a nanosecond, so a task takes many.
constexpr std::size_t step = 8 * morsel_rows;

Buffer<std::uint64_t> to_bits(const Context& context, const BudgetPtr& budget, const Mask& mask,
                              bool wanted) {
  const SimdTable& simd = simd_table(context);
  auto bits = allocate<std::uint64_t>(budget, ceil_div(mask.size(), 64));
  parallel_ranges(context, mask.size(), step, [&](std::size_t first, std::size_t count) {
    simd.mask_to_bits(&mask[first], count, wanted, &bits[first / 64]);
  });
  return bits;
}

/// A `ColumnReader` cannot read nested types.
Mask nested_null_mask(const Context& context, const Column& column) {
  const Mask mask = context.allocate<std::uint8_t>(column.rows());
  std::uint8_t* out = mask.data();
  for (const Array& chunk : column.chunks) {
    parallel_ranges(context, chunk.length, morsel_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t row = first; row < first + count; ++row) out[row] = chunk.is_null(row);
    });
    out += chunk.length;
  }
  return count_mask(context, mask) == 0 ? Mask() : mask;
}

}  // namespace

void fill_mask(const Context& context, const Mask& mask, bool value) {
  parallel_ranges(context, mask.size(), step, [&](std::size_t first, std::size_t count) {
    std::fill_n(&mask[first], count, value ? 1 : 0);
  });
}

std::size_t count_mask(const Context& context, const Mask& mask) {
  const auto bits = to_bits(context, context.working, mask, true);
  return simd_table(context).count_bits(bits.data(), bits.size());
}

Selection select_mask(const Context& context, const Mask& mask, bool wanted) {
  return select_bits(context, to_bits(context, context.working, mask, wanted), mask.size());
}

Selection select_bits(const Context& context, const Buffer<std::uint64_t>& bits, std::size_t size) {
  constexpr std::size_t words = step / 64;
  const SimdTable& simd = simd_table(context);
  std::vector<std::size_t> starts(ceil_div(bits.size(), words) + 1);
  parallel_ranges(context, bits.size(), words, [&](std::size_t first, std::size_t count) {
    starts[first / words + 1] = simd.count_bits(&bits[first], count);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (starts.back() == size) return Selection::run(0, size);

  const auto rows = context.allocate<RowId>(starts.back());
  parallel_ranges(context, bits.size(), words, [&](std::size_t first, std::size_t count) {
    RowId* out = rows.data() + starts[first / words];
    const RowId* end = rows.data() + starts[first / words + 1];
    // The loop writes past its last position, which near the end would be another task's.
    for (std::size_t at = first; at < first + count; at += block_rows / 64) {
      const std::size_t length = std::min(block_rows / 64, first + count - at);
      const auto base = static_cast<RowId>(at * 64);
      RowId spare[block_rows + position_slack];
      out = static_cast<std::size_t>(end - out) >= std::size(spare)
                ? out + simd.select_bits(&bits[at], length, base, out)
                : std::copy_n(spare, simd.select_bits(&bits[at], length, base, spare), out);
    }
  });
  return Selection::sorted(rows);
}

void mark_rows(const Context& context, const Selection& rows, const Mask& mask) {
  if (mask.empty()) return;
  parallel_ranges(context, rows.size, step, [&](std::size_t first, std::size_t count) {
    if (!rows.is_run()) {
      simd_table(context).mark(&rows.rows[first], count, false, mask.data());
      return;
    }
    for (std::uint8_t& mark : mask.slice(rows.first + first, count)) {
      std::atomic_ref(mark).store(1, std::memory_order_relaxed);
    }
  });
}

Mask null_mask(const Context& context, const Column& column) {
  if (!is_key_type(*column.type)) return nested_null_mask(context, column);
  if (std::ranges::none_of(column.chunks, may_have_nulls)) return {};
  const ColumnReader reader(column);
  const Mask mask = context.allocate<std::uint8_t>(column.rows());
  parallel_ranges(context, mask.size(), morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values values;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      static_assert(exact == 0 && null_value == 1);
      reader.read(first, count, values);
      std::fill_n(&mask[first], count, 0);
      if (values.status != nullptr) std::copy_n(values.status, count, &mask[first]);
    });
  });
  return count_mask(context, mask) == 0 ? Mask() : mask;
}

void unite_masks(const Context& context, const Mask& into, const Mask& other) {
  parallel_ranges(context, other.size(), step, [&](std::size_t first, std::size_t count) {
    std::uint8_t* out = &into[first];
    std::transform(out, out + count, &other[first], out, std::bit_or<>());
  });
}

void invert_mask(const Context& context, const Mask& mask) {
  parallel_ranges(context, mask.size(), step, [&](std::size_t first, std::size_t count) {
    for (std::uint8_t& flag : std::span(&mask[first], count)) flag ^= 1;
  });
}

Array to_booleans(const Context& context, const Mask& values, const Mask& unknown) {
  static const TypePtr type = make_type("b");
  const auto bits = to_bits(context, context.results, values, true);
  if (unknown.empty()) return {type, values.size(), 0, {nullptr, bits.data()}, {}, bits.owner()};
  const auto valid = to_bits(context, context.results, unknown, false);
  std::ranges::transform(valid, bits, valid.data(), std::bit_or<>());
  return {type, values.size(),
          0,    {valid.data(), bits.data()},
          {},   own_all({valid.owner(), bits.owner()})};
}

Selection rows_from(const Context& context, const Array& numbers, std::uint64_t base) {
  const auto rows = context.allocate<RowId>(numbers.length);
  std::ranges::transform(numbers.values<std::uint64_t>(), rows.data(),
                         [=](std::uint64_t number) { return static_cast<RowId>(number - base); });
  const void* validity = numbers.buffers[0];
  for (std::size_t i = 0; validity != nullptr && i < rows.size(); ++i) {
    rows[i] |= RowId{get_bit(validity, numbers.offset + i)} - 1;
  }
  return Selection::list(rows, validity != nullptr);
}

void write_rows(const Context& context, const Selection& rows, RowId base,
                const Buffer<RowId>& out) {
  parallel_ranges(context, rows.size, step, [&](std::size_t first, std::size_t count) {
    RowId* to = &out[first];
    if (rows.is_run()) return std::iota(to, to + count, rows[first] + base);
    const RowId* from = &rows.rows[first];
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i] + (from[i] == no_row ? 0 : base);
  });
}

}  // namespace rabbet::cpu
