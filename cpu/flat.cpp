#include "rabbet/flat.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/unpack_bits.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// Rows whose flags stay in the nearest cache between two passes.
constexpr std::size_t block_rows = 2048;
using Flags = std::array<std::uint8_t, block_rows>;

Context context_for(std::size_t threads) { return {.threads = threads}; }

/// Calls `use` with a zero of the unsigned type that is as wide as a value of a flat array.
template <class Use>
void with_word(const Type& type, Use use) {
  const int width = type.layout == Layout::bits ? 1 : type.layout == Layout::fixed ? type.width : 0;
  switch (width) {
    case 1: return use(std::uint8_t{});
    case 2: return use(std::uint16_t{});
    case 4: return use(std::uint32_t{});
    case 8: return use(std::uint64_t{});
    default: throw TypeError("a flat array cannot hold " + to_string(type));
  }
}

/// Calls `use(i, value)` for `count` values. The compiler makes vector code of the first loop.
template <class Word, class Use>
void each_value(Strided from, std::size_t first, std::size_t count, Use use) {
  const auto* at = static_cast<const std::byte*>(from.data) + std::ptrdiff_t(first) * from.stride;
  if (from.stride == sizeof(Word)) {
    for (std::size_t i = 0; i < count; ++i) use(i, load<Word>(at, i));
  } else {
    for (std::size_t i = 0; i < count; ++i)
      use(i, load<Word>(at + std::ptrdiff_t(i) * from.stride));
  }
}

/// A bitmap of the flags that `fill(first, count, flags)` writes.
template <class Fill>
Buffer<std::uint64_t> make_bitmap(const Context& context, std::size_t rows, Fill fill) {
  const auto& simd = cpu::simd_table(context);
  auto bits = allocate<std::uint64_t>(std::make_shared<MemoryBudget>(), ceil_div(rows, 64));
  cpu::parallel_ranges(context, rows, cpu::morsel_rows, [&](std::size_t start, std::size_t size) {
    Flags flags{};
    for (std::size_t first = start; first < start + size; first += block_rows) {
      const std::size_t count = std::min(block_rows, start + size - first);
      fill(first, count, flags.data());
      simd.mask_to_bits(flags.data(), count, true, &bits[first / 64]);
    }
  });
  return bits;
}

/// Calls `use(i, whether the value stands for NULL)`.
template <class Word, class Use>
void each_missing(const FlatArray& flat, std::size_t first, std::size_t count, Use use) {
  const auto missing = static_cast<Word>(flat.missing.value_or(0));
  constexpr Word magnitude = Word(~Word{0}) >> 1;
  constexpr int fraction_bits = sizeof(Word) == 8 ? 52 : sizeof(Word) == 4 ? 23 : 10;
  constexpr auto infinity = static_cast<Word>(magnitude >> fraction_bits << fraction_bits);
  // Both tests end in the top bit, since not every processor can compare vectors of 64-bit words.
  constexpr int top = 8 * sizeof(Word) - 1;
  if (is_floating(*flat.type) && (missing & magnitude) > infinity) {
    each_value<Word>(flat.values, first, count, [=](std::size_t i, Word value) {
      use(i, Word(infinity - (value & magnitude)) >> top);
    });
  } else {
    each_value<Word>(flat.values, first, count, [=](std::size_t i, Word value) {
      const Word difference = value ^ missing;
      use(i, Word((difference - 1) & ~difference) >> top);
    });
  }
}

/// Empty if no value is NULL, which is usual and quicker to learn than the bitmap is to make.
template <class Word>
Buffer<std::uint64_t> make_validity(const Context& context, const FlatArray& flat) {
  const auto each_null = [&](std::size_t first, std::size_t count, auto use) {
    if (flat.missing) each_missing<Word>(flat, first, count, use);
    if (flat.nulls.data == nullptr) return;
    each_value<std::uint8_t>(flat.nulls, first, count,
                             [=](std::size_t i, std::uint8_t flag) { use(i, flag != 0); });
  };
  std::atomic<bool> found = false;
  const auto search = [&](std::size_t first, std::size_t count) {
    if (found) return;
    Word any = 0;
    each_null(first, count, [&any](std::size_t, Word null) { any |= null; });
    if (any != 0) found = true;
  };
  if (flat.missing || flat.nulls.data != nullptr) {
    cpu::parallel_ranges(context, flat.length, cpu::morsel_rows, search);
  }
  if (!found) return {};
  return make_bitmap(context, flat.length, [&](std::size_t first, std::size_t count, auto* valid) {
    std::fill_n(valid, count, 1);
    each_null(first, count, [valid](std::size_t i, Word null) { valid[i] &= null ^ 1; });
  });
}

/// The values as Arrow lays them out, and the owner of any copy.
template <class Word>
std::pair<const void*, Owner> arrow_values(const Context& context, const FlatArray& flat) {
  if (flat.type->layout == Layout::bits) {
    const auto bits =
        make_bitmap(context, flat.length, [&](std::size_t first, std::size_t count, auto* set) {
          each_value<std::uint8_t>(flat.values, first, count,
                                   [set](std::size_t i, std::uint8_t byte) { set[i] = byte != 0; });
        });
    return {bits.data(), bits.owner()};
  }
  const bool aligned = reinterpret_cast<std::uintptr_t>(flat.values.data) % sizeof(Word) == 0;
  if (aligned && flat.values.stride == sizeof(Word) && flat.length > 0) {
    return {flat.values.data, nullptr};
  }
  const auto copy = allocate<Word>(std::make_shared<MemoryBudget>(), flat.length);
  cpu::parallel_ranges(context, flat.length, cpu::morsel_rows, [&](auto first, auto count) {
    each_value<Word>(flat.values, first, count,
                     [out = &copy[first]](std::size_t i, Word value) { out[i] = value; });
  });
  return {copy.data(), copy.owner()};
}

/// Threads that fill one fresh huge page would wait for each other, so large steps are better.
std::size_t copy_step(std::size_t rows) {
  return std::clamp(rows / 16, cpu::morsel_rows, 16 * cpu::morsel_rows);
}

/// Calls `use(chunk, first row counted from its buffers, rows, first row in the column)`.
template <class Use>
void each_piece(const Column& column, std::size_t threads, Use use) {
  std::vector<std::size_t> starts{0};
  for (const Array& chunk : column.chunks) {
    require_host(chunk);
    starts.push_back(starts.back() + chunk.length);
  }
  const auto fill = [&](std::size_t row, std::size_t count) {
    auto c = static_cast<std::size_t>(std::ranges::upper_bound(starts, row) - starts.begin()) - 1;
    for (const std::size_t end = row + count; row < end; ++c) {
      const std::size_t rows = std::min(end, starts[c + 1]) - row;
      if (rows > 0) use(column.chunks[c], column.chunks[c].offset + row - starts[c], rows, row);
      row += rows;
    }
  };
  cpu::parallel_ranges(context_for(threads), starts.back(), copy_step(starts.back()), fill);
}

template <class Word>
void copy_piece(const Array& chunk, std::size_t first, std::size_t count, Word missing, Word* out) {
  const void* values = out;
  if (chunk.type->layout == Layout::bits) {
    cpu::unpack_bits(chunk.buffers[1], first, count, true, out);
  } else {
    values = static_cast<const std::byte*>(chunk.buffers[1]) + first * sizeof(Word);
    if (chunk.buffers[0] == nullptr) std::memcpy(out, values, count * sizeof(Word));
  }
  if (chunk.buffers[0] == nullptr) return;
  Flags valid;
  for (std::size_t at = 0; at < count; at += block_rows) {
    const std::size_t rows = std::min(block_rows, count - at);
    cpu::unpack_bits(chunk.buffers[0], first + at, rows, true, valid.data());
    for (std::size_t i = 0; i < rows; ++i) {
      const auto keep = static_cast<Word>(-Word{valid[i]});  // NULLs are scattered, so no branch.
      out[at + i] = (load<Word>(values, at + i) & keep) | (missing & ~keep);
    }
  }
}

void require_size(std::size_t size, std::size_t needed) {
  if (size != needed) throw ValueError("the array to fill is not of the right size");
}

}  // namespace

Array from_flat(const FlatArray& flat, Owner owner, std::size_t threads) {
  if (!owner) throw ValueError("a flat array needs an owner");
  const Context context = context_for(threads);
  Array array{flat.type, flat.length};
  with_word(*flat.type, [&]<class Word>(Word) {
    const auto validity = make_validity<Word>(context, flat);
    auto [values, copy] = arrow_values<Word>(context, flat);
    if (copy) owner = std::move(copy);
    array.buffers = {validity.data(), values};
    array.owner = validity.empty() ? std::move(owner) : own_all({owner, validity.owner()});
  });
  return array;
}

void to_flat(const Column& column, std::span<std::byte> out, std::uint64_t missing,
             std::size_t threads) {
  with_word(*column.type, [&]<class Word>(Word) {
    require_size(out.size(), column.rows() * sizeof(Word));
    each_piece(column, threads, [&](const Array& chunk, auto first, auto count, auto row) {
      copy_piece(chunk, first, count, static_cast<Word>(missing),
                 reinterpret_cast<Word*>(out.data()) + row);
    });
  });
}

void nulls_to_flat(const Column& column, std::span<bool> out, std::size_t threads) {
  with_word(*column.type, [&](auto) { require_size(out.size(), column.rows()); });
  each_piece(column, threads, [&](const Array& chunk, auto first, auto count, auto row) {
    if (chunk.buffers[0] != nullptr)
      return cpu::unpack_bits(chunk.buffers[0], first, count, false, &out[row]);
    std::fill_n(&out[row], count, false);
  });
}

void rows_to_flat(std::span<const RowId> rows, std::span<std::int64_t> out, std::size_t threads) {
  static_assert(RowId(no_row + 1) == 0);
  require_size(out.size(), rows.size());
  const auto widen = [&](std::size_t first, std::size_t count) {
    std::ranges::transform(rows.subspan(first, count), &out[first],
                           [](RowId row) { return std::int64_t{row + 1} - 1; });
  };
  cpu::parallel_ranges(context_for(threads), rows.size(), copy_step(rows.size()), widen);
}

}  // namespace rabbet
