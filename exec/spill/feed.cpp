#include "exec/spill/feed.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "core/footprint.hpp"
#include "core/lease.hpp"
#include "exec/spill/copies.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// The producer chooses how large its batches are, so they cannot be refused. They are charged, as
/// far as there is memory to spare, so that less else is held.
Generator<Batch> read_stream(const Room& room, BatchStream stream,
                             std::vector<std::size_t> columns) {
  const Context& context = room.context();
  Charge largest(context.working);
  while (std::optional<Batch> batch = stream.next()) {
    context.check_stop();
    check_batch(stream.schema, *batch);
    context.expect(batch->rows);
    // One batch is often still in use when the next arrives.
    const std::size_t wanted = std::min(2 * footprint(*batch), room.limit() / 5);
    if (wanted > largest.bytes()) {
      room.make_spare(wanted - largest.bytes());
      largest.add(std::min(wanted - largest.bytes(), room.spare()));
    }
    Batch selected = batch->select(columns);
    batch.reset();
    co_yield std::move(selected);
  }
  if (context.monitor) context.monitor->close_stream();
}

Generator<Batch> read_table(Table table) {
  for (Batch& batch : table.batches) co_yield std::move(batch);
}

Generator<Batch> read_spool(SpoolPtr spool, bool last) {
  Generator<Batch> batches = spool->read(last);
  while (auto batch = batches.next()) co_yield std::move(*batch);
}

bool has_oversized_dictionary(const Array& array, std::size_t rows) {
  if (array.type->layout == Layout::dictionary && !array.type->ordered) {
    return array.children[0].length > rows;
  }
  return std::ranges::any_of(
      array.children, [&](const Array& child) { return has_oversized_dictionary(child, rows); });
}

/// Work on a dictionary grows with all its values, and a few rows may come with millions.
Batch trimmed(const Room& room, Batch batch) {
  for (Array& column : batch.columns) {
    if (!has_oversized_dictionary(column, batch.rows)) continue;
    column = room.ops()
                 .compact_gather(room.outward().context, column)
                 ->take(room.context(), Selection::run(0, batch.rows));
  }
  return batch;
}

/// Slices large batches and unites small ones.
Generator<Batch> evened(const Room& room, Schema schema, Generator<Batch> batches) {
  // Each small batch that waits has a few hundred bytes of its own.
  const std::size_t most_waiting = std::max<std::size_t>(room.batch_bytes() / 512, 8);
  Table waiting{std::move(schema)};
  Extent waiting_size;
  for (bool more = true; more;) {
    const std::optional<Batch> batch = batches.next();
    more = batch.has_value();
    const Extent size = more ? extent_of(*batch) : Extent();
    const std::size_t step = room.batch_rows(row_bytes(size));
    const bool small = size.rows <= step / 4;
    if (small && size.rows > 0) {
      waiting.batches.push_back(trimmed(room, *batch));
      waiting_size += size;
    }
    const bool full = waiting.batches.size() >= most_waiting ||
                      waiting_size.rows > room.batch_rows(row_bytes(waiting_size)) / 4 * 3;
    if (waiting_size.rows > 0 && (full || !small || !more)) {
      std::vector<Batch> whole =
          waiting.batches.size() > 1 ? united(room, waiting) : waiting.batches;
      waiting.batches.clear();
      waiting_size = {};
      for (Batch& part : whole) co_yield std::move(part);
    }
    for (std::size_t first = 0, count = 0; !small && first < size.rows; first += count) {
      const std::size_t left = size.rows - first;
      count = ceil_div(left, ceil_div(left, step));
      while (count > 1 && footprint(batch->slice(first, count)) > room.batch_bytes() / 2 * 3) {
        count /= 2;
      }
      co_yield trimmed(room, batch->slice(first, count));
    }
  }
}

Generator<Batch> mapped(Generator<Batch> batches, std::function<Batch(Batch)> change) {
  while (auto batch = batches.next()) co_yield change(std::move(*batch));
}

}  // namespace

Feed::Feed(const Room& room, StreamInput input, std::vector<std::size_t> columns)
    : room_(&room), schema_(input.schema().select(columns)) {
  const Context& context = room.context();
  room.keep(std::move(input.owner));
  Generator<Batch> batches;
  if (const Table* table = std::get_if<Table>(&input.rows)) {
    Table used = table->select(columns);
    origin_ = Origin::table;
    size_ = extent_of(used);
    context.expect(size_->rows);
    batches = read_table(std::move(used));
  } else {
    if (context.monitor) context.monitor->open_stream();
    batches = read_stream(room, std::get<BatchStream>(std::move(input.rows)), std::move(columns));
  }
  if (room.ops().backend() == Backend::cuda) {
    batches = mapped(std::move(batches), [stream = room.callers_stream()](Batch batch) {
      return admit(std::move(batch), stream);
    });
  }
  rest_ = mapped(evened(room, schema_, std::move(batches)), [&context](Batch batch) {
    context.advance(batch.rows);
    return batch;
  });
}

Feed::Feed(const Room& room, const SpoolPtr& spool, bool last)
    : room_(&room),
      origin_(Origin::spool),
      schema_(spool->schema()),
      size_(spool->size()),
      rest_(read_spool(spool, last)) {}

Feed::Feed(const Room& room, Schema schema, Generator<Batch> batches, std::optional<Extent> size)
    : room_(&room),
      schema_(std::move(schema)),
      size_(size),
      rest_(evened(room, schema_, std::move(batches))) {}

void Feed::map(Schema schema, std::function<Batch(Batch)> change) {
  schema_ = std::move(schema);
  rest_ = mapped(std::move(rest_), std::move(change));
}

void Feed::select(std::vector<std::size_t> columns) {
  Schema schema = schema_.select(columns);
  map(std::move(schema),
      [columns = std::move(columns)](const Batch& batch) { return batch.select(columns); });
}

void Feed::number() {
  Schema schema = schema_;
  schema.fields.push_back({"row", type_of<std::uint64_t>()});
  if (size_) size_->bytes += size_->rows * sizeof(std::uint64_t);
  map(std::move(schema), [room = room_, next = std::uint64_t{0}](Batch batch) mutable {
    batch.columns.push_back(room->ops().row_numbers(room->context(), next, batch.rows));
    next += batch.rows;
    return batch;
  });
}

std::vector<Batch> Feed::read_wave() {
  std::vector<Batch> wave;
  const std::uint64_t end = seen_.bytes + room_->wave_size() * room_->batch_bytes();
  while (wave.size() < room_->wave_size() && seen_.bytes < end) {
    std::optional<Batch> batch = rest_.next();
    if (!batch) break;
    seen_ += extent_of(*batch);
    wave.push_back(std::move(*batch));
  }
  return wave;
}

std::vector<Batch> Feed::wave() {
  if (held_.empty()) return read_wave();
  std::vector<Batch> wave;
  Extent size;
  while (!held_.empty() && wave.size() < room_->wave_size() &&
         size.bytes < room_->wave_size() * room_->batch_bytes()) {
    size += extent_of(held_.front());
    wave.push_back(std::move(held_.front()));
    held_.pop_front();
  }
  held_size_ = {held_size_.rows - size.rows, held_size_.bytes - size.bytes};
  return wave;
}

// A stream's batch may keep far more alive than its rows, in memory that no budget sees.
void Feed::hold() {
  std::vector<Batch> wave = read_wave();
  room_->ops().for_each(
      room_->context(), origin_ == Origin::stream ? wave.size() : 0, [&](std::size_t i) {
        wave[i] = Copier(*room_, wave[i]).take(room_->context(), Selection::run(0, wave[i].rows));
      });
  for (Batch& batch : wave) {
    held_size_ += extent_of(batch);
    held_.push_back(std::move(batch));
  }
}

void Feed::hold_instead(std::vector<Batch> batches) {
  held_.clear();
  held_size_ = {};
  Generator<Batch> even = evened(*room_, schema_, read_table({{}, std::move(batches)}));
  while (auto batch = even.next()) {
    held_size_ += extent_of(*batch);
    held_.push_back(std::move(*batch));
  }
}

SpoolPtr Feed::spool() {
  SpoolPtr spool = room_->store().make_spool(schema_);
  while (!ended()) {
    room_->context().check_stop();
    for (const Batch& batch : wave()) spool->append(batch);
  }
  spool->close();
  return spool;
}

Generator<Batch> batches_of(Feed feed) {
  while (!feed.ended()) {
    std::vector<Batch> wave = feed.wave();
    for (Batch& batch : wave) co_yield std::move(batch);
  }
}

Generator<Batch> transformed(const Room& room, Feed& feed, double extra_bytes,
                             std::size_t most_rows,
                             std::function<Batch(const Engine&, const Batch&)> make) {
  while (!feed.ended()) {
    std::vector<Batch> parts;
    for (const Batch& batch : feed.wave()) {
      const std::size_t step =
          parcel_rows(room, row_bytes(extent_of(batch)) + extra_bytes, most_rows);
      for (std::size_t first = 0; first < batch.rows; first += step) {
        parts.push_back(batch.slice(first, std::min(step, batch.rows - first)));
      }
    }
    Generator<Batch> batches = copy_out(room, parts.size(), most_rows, [&](std::size_t i) {
      return Parcel{parts[i].rows, [&, i](const Engine& engine, auto first, auto count) {
                      return make(engine, parts[i].slice(first, count));
                    }};
    });
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

void append(const Room& room, Spool& spool, const Table& table) {
  Generator<Batch> batches = evened(room, table.schema, read_table(table));
  while (const auto batch = batches.next()) spool.append(*batch);
}

}  // namespace rabbet
