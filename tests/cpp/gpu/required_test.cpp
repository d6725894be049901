#include <gtest/gtest.h>

#include <cstdlib>

#include "rabbet/system.hpp"

namespace rabbet {
namespace {

// Every other test of the CUDA backend is skipped where it is absent.
TEST(DeviceIsThere, WhereItIsRequired) {
  if (std::getenv("RABBET_TEST_NEEDS_CUDA") == nullptr) GTEST_SKIP() << "none is required";
  EXPECT_TRUE(backends().back().available) << backends().back().detail;
}

}  // namespace
}  // namespace rabbet
