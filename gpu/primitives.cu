#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "gpu/primitives.hpp"
#include "gpu/thrust.cuh"
#include "kernels/portable.hpp"

namespace rabbet::gpu {
namespace {

struct Is {
  bool wanted;
  RABBET_HOST_DEVICE bool operator()(std::uint8_t flag) const { return (flag != 0) == wanted; }
};

}  // namespace

std::uint64_t running_sum(const Context& context, const Buffer<std::uint64_t>& values) {
  if (values.empty()) return 0;
  run_thrust(context, [&](const auto& policy) {
    thrust::inclusive_scan(policy, values.begin(), values.end(), values.begin());
  });
  return read_one(values.end() - 1);
}

void write_positions(const Context& context, const Mask& mask, bool wanted,
                     const Buffer<RowId>& out) {
  if (out.empty()) return;
  const thrust::counting_iterator<RowId, thrust::use_default, thrust::use_default, std::int64_t>
      rows(0);
  run_thrust(context, [&](const auto& policy) {
    thrust::copy_if(policy, rows, rows + mask.size(), mask.begin(), out.begin(), Is{wanted});
  });
}

void sort_by_key(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values) {
  if (keys.size() < 2) return;
  run_thrust(context, [&](const auto& policy) {
    thrust::stable_sort_by_key(policy, keys.begin(), keys.end(), values.begin());
  });
}

}  // namespace rabbet::gpu
