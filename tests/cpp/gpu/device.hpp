#pragma once

#include <gtest/gtest.h>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/arrays.hpp"

namespace rabbet::test {

/// For tests that need the CUDA backend, real or emulated.
class Device : public testing::Test {
 protected:
  void SetUp() override {
    const BackendStatus status = backends().back();
    if (!status.available) GTEST_SKIP() << status.detail;
  }

  static Table there(const Input& input) { return copy_to(Location::device, input.table()); }
  static Column back(const Input& input) {
    return copy_to(Location::host, input.table()).column(0);
  }

  Random random{1};
};

}  // namespace rabbet::test
