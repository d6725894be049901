#include "rabbet/flat.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <vector>

#include "rabbet/error.hpp"

namespace rabbet {
namespace {

using testing::ElementsAre;

TEST(Flat, StridedValuesWithNullsComeBackFromAnyChunks) {
  struct Record {
    double value;
    bool null;
  };
  for (const std::size_t rows : {0, 1, 7, 8, 9, 2049, 140'001}) {
    const auto records = std::make_shared<std::vector<Record>>(rows + 1);
    std::vector<double> expected(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      (*records)[i] = {i % 5 == 3 ? -std::nan("1") : double(i), i % 7 == 6};
      expected[i] = i % 5 == 3 || i % 7 == 6 ? -1 : double(i);
    }
    const Record& first = records->front();
    const Array array = from_flat({.type = type_of<double>(),
                                   .length = rows,
                                   .values = {&first.value, sizeof first},
                                   .nulls = {&first.null, sizeof first},
                                   .missing = std::bit_cast<std::uint64_t>(std::nan(""))},
                                  records);
    const std::size_t cut = rows / 3;
    const Column column(array.type,
                        {array.slice(0, cut), array.slice(cut, 0), array.slice(cut, rows - cut)});
    std::vector<double> values(rows);
    to_flat(column, std::as_writable_bytes(std::span(values)), std::bit_cast<std::uint64_t>(-1.0));
    EXPECT_EQ(values, expected) << rows << " rows";
  }
}

TEST(Flat, ContiguousValuesAreViewedAndAMarkerIsNull) {
  const auto codes =
      std::make_shared<std::vector<std::int16_t>>(std::vector<std::int16_t>{4, -1, 0});
  const Array array = from_flat(
      {.type = type_of<std::int16_t>(), .length = 3, .values = {codes->data(), 2}, .missing = -1},
      codes);
  EXPECT_EQ(array.buffers[1], codes->data());
  std::array<bool, 3> nulls{};
  nulls_to_flat(array, nulls);
  EXPECT_THAT(nulls, ElementsAre(false, true, false));
  EXPECT_THROW(nulls_to_flat(array.slice(0, 2), nulls), ValueError);
  EXPECT_THROW(from_flat({.type = make_type("u")}, codes), TypeError);
}

TEST(Flat, AMissingRowIsMinusOne) {
  std::array<std::int64_t, 3> rows{};
  rows_to_flat(std::vector<RowId>{0, no_row, max_rows}, rows);
  EXPECT_THAT(rows, ElementsAre(0, -1, std::int64_t{max_rows}));
}

}  // namespace
}  // namespace rabbet
