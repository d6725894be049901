#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "exec/spill/room.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {

/// Rows that are read once, in batches of the room's size. Some may be held on the way.
class Feed {
 public:
  /// These columns of a caller's input.
  Feed(const Room& room, StreamInput input, std::vector<std::size_t> columns);
  /// A spool's rows. The `last` reading frees them as it goes.
  Feed(const Room& room, const SpoolPtr& spool, bool last = true);
  /// Batches of any size that the room's own work has made.
  Feed(const Room& room, Schema schema, Generator<Batch> batches, std::optional<Extent> size = {});

  const Schema& schema() const { return schema_; }
  /// Of all the rows, if that was known from the start.
  const std::optional<Extent>& size() const { return size_; }
  /// Whether holding rows takes no memory, since the caller has them anyway.
  bool free_to_hold() const { return origin_ == Origin::table; }

  /// Passes each batch through `change`. Only before any row is read.
  void map(Schema schema, std::function<Batch(Batch)> change);
  /// Keeps only these columns. Only before any row is read.
  void select(std::vector<std::size_t> columns);
  /// Adds a last column that counts the rows from 0. Only before any row is read.
  void number();

  /// The next rows, held ones first. Empty at the end.
  std::vector<Batch> wave();
  bool ended() const { return held_.empty() && rest_.ended(); }
  /// Of the rows that have left their source.
  Extent seen() const { return seen_; }

  /// Reads one more wave and holds it.
  void hold();
  bool holds_all() const { return rest_.ended(); }
  Extent held_size() const { return held_size_; }
  Table held() const { return {schema_, {held_.begin(), held_.end()}}; }
  /// Holds these rows in place of those that it held.
  void hold_instead(std::vector<Batch> batches);

  /// Reads the rest into a new spool.
  SpoolPtr spool();

 private:
  enum class Origin : std::uint8_t { table, stream, spool };

  std::vector<Batch> read_wave();

  const Room* room_;
  Origin origin_ = Origin::stream;
  Schema schema_;
  std::optional<Extent> size_;
  Generator<Batch> rest_;
  std::deque<Batch> held_;
  Extent held_size_, seen_;
};

/// The batches that remain.
Generator<Batch> batches_of(Feed feed);

/// Makes a new batch of each part of the feed, by `copy_out`. A row grows by about `extra_bytes`.
/// The feed must outlive the generator.
Generator<Batch> transformed(const Room& room, Feed& feed, double extra_bytes,
                             std::size_t most_rows,
                             std::function<Batch(const Engine&, const Batch&)> make);

/// Appends in batches of the room's size.
void append(const Room& room, Spool& spool, const Table& table);

}  // namespace rabbet
