// Tables too large to build here still need the right sizes and addresses.

#include "kernels/table_size.hpp"

#include <gtest/gtest.h>

#include <cstdint>

#include "kernels/direct.hpp"

namespace rabbet {
namespace {

TEST(TableSize, DoesNotWrapAtBillionsOfKeys) {
  for (const int bits : {30, 31, 32}) {
    const std::uint64_t keys = std::uint64_t{1} << bits;
    EXPECT_GT(hash_table_bytes(keys, 1) / 64 * Bucket<1>::slots, keys);
    EXPECT_GT(hash_table_bytes(keys, 2) / 64 * Bucket<2>::slots, keys);
    EXPECT_GT(bitmap_bytes(keys - 1) * 8, keys);
    EXPECT_EQ((CodeRange{1, keys}.position(keys)), keys - 1);
    for (const int words : {1, 2}) {
      const HashView view{nullptr, hash_table_bytes(keys, words) / 64, 512 * 64, 0};
      EXPECT_EQ(view.home(~std::uint64_t{0}), (view.size - 1) * 64);
      EXPECT_EQ(view.after(keys * 8, 1), keys * 8 + 64);
    }
  }
}

}  // namespace
}  // namespace rabbet
