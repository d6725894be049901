#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "core/allocate.hpp"
#include "rabbet/error.hpp"
#include "rabbet/memory.hpp"

namespace rabbet {
namespace {

TEST(MemoryBudget, AcceptsItsLimitAndNoMore) {
  MemoryBudget budget(100);
  budget.charge(60);
  EXPECT_EQ(budget.available(), 40U);
  EXPECT_THROW(budget.charge(41), MemoryError);
  EXPECT_THROW(budget.charge(MemoryBudget::unlimited), MemoryError);
  budget.charge(40);
  budget.refund(70);
  EXPECT_EQ(budget.used(), 30U);
  EXPECT_EQ(budget.peak(), 100U);
}

TEST(MemoryBudget, AParentsRefusalChargesNothing) {
  const auto parent = std::make_shared<MemoryBudget>(100);
  MemoryBudget first(80, parent);
  MemoryBudget second(80, parent);
  first.charge(70);
  EXPECT_EQ(second.available(), 30U);
  EXPECT_THROW(second.charge(31), MemoryError);
  EXPECT_EQ(second.used(), 0U);
  EXPECT_EQ(second.peak(), 0U);
  EXPECT_EQ(parent->used(), 70U);
  first.refund(70);
  EXPECT_EQ(parent->used(), 0U);
}

TEST(MemoryBudget, ThreadsTogetherGetExactlyTheLimit) {
  MemoryBudget budget(10'000);
  std::atomic<int> granted = 0;
  const auto charge_until_refused = [&] {
    EXPECT_THROW(for (;; ++granted) budget.charge(1), MemoryError);
  };
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i) threads.emplace_back(charge_until_refused);
  }
  EXPECT_EQ(granted, 10'000);
  EXPECT_EQ(budget.peak(), 10'000U);
}

TEST(Allocate, IsAlignedPaddedAndChargedUntilTheLastCopyGoes) {
  const auto budget = std::make_shared<MemoryBudget>();
  for (const std::size_t bytes : {0, 1, 63, 64, 32'000, 32'768, 3'000'000}) {
    Buffer<std::byte> slice;
    {
      const auto buffer = allocate_bytes(budget, bytes);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64, 0U);
      std::memset(buffer.data(), 1, bytes + allocation_padding);
      slice = buffer.slice(0, 0);
    }
    EXPECT_GE(budget->used(), bytes + allocation_padding);
    slice = {};
    EXPECT_EQ(budget->used(), 0U);
  }
}

TEST(Allocate, ARefusalLeavesNothingCharged) {
  const auto small = std::make_shared<MemoryBudget>(1000);
  EXPECT_THROW(allocate_bytes(small, 1001), MemoryError);
  EXPECT_EQ(small->used(), 0U);

  const auto unlimited = std::make_shared<MemoryBudget>();
  EXPECT_THROW(allocate_bytes(unlimited, std::size_t{1} << 60), MemoryError);
  EXPECT_EQ(unlimited->used(), 0U);
}

}  // namespace
}  // namespace rabbet
