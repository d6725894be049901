#include "core/dictionaries.hpp"

#include <gtest/gtest.h>

#include "kernels/bits.hpp"
#include "tests/cpp/support/arrays.hpp"

namespace rabbet::test {
namespace {

TEST(Dictionaries, CountOnceWhereChunksShareTheirMemory) {
  const Array first = make_array("c/u", {"x", "y"}), second = make_array("c/u", {"x", "y", "z"});
  const auto [values, starts] = dictionaries_of({first.type, {first, second, first.slice(1, 1)}});
  EXPECT_EQ(values.chunks.size(), 2);
  EXPECT_EQ(starts, (std::vector<std::size_t>{0, first.children[0].length, 0}));
}

TEST(Dictionaries, OfViewsAreTheSameInEachExport) {
  const Array first = make_array("c/vu", {std::string(20, 'x'), std::string(30, 'y')});
  Array second = first;
  auto& buffers = second.children[0].buffers;
  std::vector<std::int64_t> sizes(buffers.size() - 3);
  for (std::size_t b = 0; b < sizes.size(); ++b) sizes[b] = load<std::int64_t>(buffers.back(), b);
  buffers.back() = sizes.data();
  EXPECT_EQ(dictionaries_of({first.type, {first, second}}).values.chunks.size(), 1);
}

}  // namespace
}  // namespace rabbet::test
