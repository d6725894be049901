#include "bench/join_answer.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "bench/cell.hpp"
#include "bench/suite.hpp"

namespace rabbet::bench {
namespace {

/// SQL's NOT IN for one left row, by a pass over the right side.
bool differs_from_all(const WorkloadData& data, std::size_t row) {
  const Batch& left = data.left.batches.front();
  for (const Batch& right : data.right.batches) {
    for (std::size_t other = 0; other < right.rows; ++other) {
      bool differs = false;
      for (std::size_t key = 0; !differs && key < data.options.on.size(); ++key) {
        const Array& a = left.columns[key];
        const Array& b = right.columns[key];
        differs = cell(a, row) != cell(b, other) && !a.is_null(row) && !b.is_null(other);
      }
      if (!differs) return false;
    }
  }
  return true;
}

/// How often each left row should appear. For NOT IN with NULLs this is only an upper bound.
std::vector<RowId> expected_copies(const WorkloadData& data) {
  std::vector<RowId> copies(data.matches.begin(), data.matches.end());
  for (RowId& count : copies) {
    switch (data.options.how) {
      case JoinKind::inner:
      case JoinKind::right: break;
      case JoinKind::left:
      case JoinKind::full: count = std::max(count, RowId{1}); break;
      case JoinKind::semi: count = count > 0; break;
      case JoinKind::anti:
      case JoinKind::not_in: count = count == 0; break;
      case JoinKind::mark: count = 1; break;
    }
  }
  return copies;
}

std::vector<RowId> actual_copies(const Table& result, std::size_t left_rows) {
  std::vector<RowId> copies(left_rows);
  for (const Array& chunk : result.column("left_0").chunks) {
    const auto rows = chunk.values<std::int64_t>();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!chunk.is_null(i)) ++copies.at(rows[i]);
    }
  }
  return copies;
}

/// The generator does not know which rows a NULL makes unknown, so a few are worked out in full.
void expect_not_in(const std::vector<RowId>& kept, const std::vector<RowId>& unmatched,
                   const WorkloadData& data) {
  constexpr std::size_t samples = 16;
  expect(std::ranges::equal(kept, unmatched, std::less_equal()), "NOT IN kept a row that matches");
  for (std::size_t row = 0; row < kept.size(); row += kept.size() / samples + 1) {
    expect(unmatched[row] == 0 || (kept[row] == 1) == differs_from_all(data, row),
           "a row of NOT IN");
  }
}

void expect_marks(const Column& marks, const WorkloadData& data) {
  const RowId* matches = data.matches.data();
  for (const Array& chunk : marks.chunks) {
    const auto* bits = static_cast<const std::uint8_t*>(chunk.buffers[1]);
    for (std::size_t row = 0, at = chunk.offset; row < chunk.length; ++row, ++at) {
      const bool marked = !chunk.is_null(row) && (bits[at / 8] >> at % 8 & 1) != 0;
      expect(marked == (*matches++ > 0), "a mark");
    }
  }
}

}  // namespace

void expect_join_answer(const Table& result, const Workload& workload, const WorkloadData& data) {
  const std::vector<RowId> expected = expected_copies(data);
  std::uint64_t rows = std::accumulate(expected.begin(), expected.end(), std::uint64_t{0});
  if (workload.how == JoinKind::right || workload.how == JoinKind::full)
    rows += data.unmatched_right;
  const bool exact = workload.how != JoinKind::not_in || workload.null_share == 0;
  expect(exact ? result.rows() == rows : result.rows() <= rows, "the number of rows");
  if (workload.how == JoinKind::mark) expect_marks(result.column("mark"), data);
  if (workload.payload_columns == 0) return;

  const std::vector<RowId> actual = actual_copies(result, expected.size());
  if (exact) return expect(actual == expected, "which left rows appear");
  expect_not_in(actual, expected, data);
}

}  // namespace rabbet::bench
