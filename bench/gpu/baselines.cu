#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <memory>

#include "bench/gpu/baselines.hpp"
#include "gpu/launch.cuh"
#include "gpu/rows.hpp"
#include "gpu/thrust.cuh"

namespace rabbet::bench {
namespace {

using namespace gpu;

Context unlimited() {
  const auto budget = std::make_shared<MemoryBudget>();
  return {budget, budget};
}

struct IsPresent {
  RABBET_HOST_DEVICE bool operator()(RowId row) const { return row != no_row; }
};

/// The left rows that have a partner, and those partners.
JoinIndices compact(const Context& context, const Buffer<RowId>& partners) {
  const auto left = make<RowId>(context.results, partners.size());
  const auto right = make<RowId>(context.results, partners.size());
  std::size_t count = 0;
  run_thrust(context, [&](const auto& policy) {
    const auto in =
        thrust::make_zip_iterator(thrust::counting_iterator<RowId>(0), partners.begin());
    const auto out = thrust::make_zip_iterator(left.begin(), right.begin());
    count =
        thrust::copy_if(policy, in, in + partners.size(), partners.begin(), out, IsPresent{}) - out;
  });
  return {left.slice(0, count), right.slice(0, count)};
}

RABBET_DEVICE std::uint32_t rotate(std::uint32_t bits, int by) {
  return bits << by | bits >> (32 - by);
}

/// Austin Appleby's MurmurHash3_x86_32 of eight bytes, with seed 0.
RABBET_DEVICE std::uint32_t murmur3(std::uint64_t key) {
  std::uint32_t hash = 0;
  for (int half = 0; half < 2; ++half, key >>= 32) {
    hash ^= rotate(static_cast<std::uint32_t>(key) * 0xCC9E2D51, 15) * 0x1B873593;
    hash = rotate(hash, 13) * 5 + 0xE6546B64;
  }
  hash ^= sizeof key;
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

}  // namespace

JoinIndices sort_and_search(const Array& left, const Array& right) {
  const Context context = unlimited();
  const std::int64_t* wanted = left.values<std::int64_t>().data();
  const std::size_t size = right.length;
  const auto key_list = make<std::int64_t>(context.working, size);
  const auto row_list = row_numbers(context, size);
  const auto partners = make<RowId>(context.working, left.length);
  std::int64_t* keys = key_list.data();
  RowId* rows = row_list.data();
  RowId* found = partners.data();
  run_thrust(context, [&](const auto& policy) {
    thrust::copy_n(policy, right.values<std::int64_t>().data(), size, keys);
    thrust::sort_by_key(policy, keys, keys + size, rows);
    thrust::lower_bound(policy, keys, keys + size, wanted, wanted + left.length, found);
  });
  for_each(left.length, [=] RABBET_DEVICE(std::size_t row) {
    found[row] = found[row] < size && keys[found[row]] == wanted[row] ? rows[found[row]] : no_row;
  });
  return compact(context, partners);
}

JoinIndices cudf_method(const Array& left, const Array& right) {
  constexpr std::uint64_t empty = ~std::uint64_t{0};
  const Context context = unlimited();
  const std::uint64_t* wanted = left.values<std::uint64_t>().data();
  const std::uint64_t* keys = right.values<std::uint64_t>().data();
  const auto capacity = static_cast<std::uint32_t>(2 * right.length);
  const auto table = make_filled<std::uint64_t>(context.working, capacity, 0xFF);
  const auto partners = make<RowId>(context.working, left.length);
  std::uint64_t* slots = table.data();
  RowId* found = partners.data();
  for_each(right.length, [=] RABBET_DEVICE(std::size_t row) {
    const std::uint32_t hash = murmur3(keys[row]);
    std::uint32_t at = hash % capacity;
    while (compare_and_swap(slots + at, empty, std::uint64_t{hash} << 32 | row) != empty) {
      if (++at == capacity) at = 0;
    }
  });
  for_each(left.length, [=] RABBET_DEVICE(std::size_t row) {
    const std::uint64_t key = wanted[row];
    const std::uint32_t hash = murmur3(key);
    std::uint32_t at = hash % capacity;
    std::uint64_t slot = slots[at];
    while (slot != empty && (slot >> 32 != hash || keys[static_cast<RowId>(slot)] != key)) {
      if (++at == capacity) at = 0;
      slot = slots[at];
    }
    found[row] = static_cast<RowId>(slot);  // That of an empty slot is `no_row`.
  });
  return compact(context, partners);
}

}  // namespace rabbet::bench
