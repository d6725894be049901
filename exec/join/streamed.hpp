#pragma once

#include <cstddef>
#include <optional>

#include "exec/join/meeting_rows.hpp"
#include "exec/spill/stream_call.hpp"

namespace rabbet {

/// A join of two feeds within a room. It runs once, by `rows` or by `count`.
class StreamedJoin final : public StreamedWork {
 public:
  /// The spec counts columns as the feeds do.
  StreamedJoin(const Room& room, Sides<Feed> feeds, JoinSpec spec, Hints hints = {},
               Cardinality validate = Cardinality::many_to_many);

  /// Reads only the columns that the spec uses.
  StreamedJoin(const Room& room, JoinSpec spec, StreamInput left, StreamInput right,
               const JoinOptions& options);

  /// Adds an output column with each row's number on one side, unless there is one. Returns where.
  std::size_t output_row_numbers(Side side);
  /// Makes a NULL key match nothing, so that no mark is NULL.
  void ignore_unknowns() { three_valued_ = false; }

  Schema schema() const override;
  Generator<Batch> rows(std::size_t most_rows) override;
  Headcount count(Counting counting);

  Plan plan() const override;

 private:
  std::size_t number(Side side);
  void validate(Side side);
  void prepare();
  Generator<Batch> ordered_rows(std::size_t most_rows);

  const Room& room_;
  JoinSpec spec_;
  Sides<Feed> feeds_;
  Hints hints_;
  Cardinality validate_;
  bool three_valued_;
  std::string detail_;
  Sides<std::optional<std::size_t>> numbers_;  ///< The column of each feed that has them.
  Doubts doubts_;
  bool left_in_order_ = true;
  MeetingRecord record_;
};

}  // namespace rabbet
