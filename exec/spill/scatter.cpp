#include "exec/spill/scatter.hpp"

#include <utility>

#include "exec/spill/copies.hpp"

namespace rabbet {

std::vector<Batch> cut(const Room& room, const Batch& batch, const PartitionedRows& rows) {
  const Batch copy = Copier(room, batch).take(room.context(), Selection::list(rows.rows));
  std::vector<Batch> parts(rows.starts.size() - 1);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (rows.size(part) > 0) parts[part] = copy.slice(rows.starts[part], rows.size(part));
  }
  return parts;
}

Split split_by_key(const Room& room, std::vector<std::size_t> keys, std::size_t parts,
                   std::size_t level) {
  const std::uint64_t seed = 0x5D1F0C7A9E3B8600 + level;
  return [&room, keys = std::move(keys), parts, seed](const Batch& batch) {
    return cut(room, batch, room.ops().partition(room.context(), batch.select(keys), parts, seed));
  };
}

std::vector<Batch> split_by_mask(const Room& room, const Batch& batch, const Mask& mask) {
  if (mask.empty()) return {batch, {}};
  const Copier copier(room, batch);
  const auto part = [&](bool set) {
    return copier.take(room.context(), room.ops().select(room.context(), mask, set));
  };
  return {part(false), part(true)};
}

Mask null_rows(const Room& room, const Batch& batch, std::span<const std::size_t> columns) {
  Mask any;
  for (const std::size_t column : columns) {
    const Mask nulls = room.ops().nulls(room.context(), batch.columns[column]);
    if (any.empty()) {
      any = nulls;
    } else {
      room.ops().unite(room.context(), any, nulls);
    }
  }
  return any;
}

Scatter::Scatter(const Room& room, const Schema& schema, std::size_t parts, Split split)
    : room_(room), schema_(schema), split_(std::move(split)) {
  while (spools_.size() < parts) spools_.push_back(room.store().make_spool(schema));
}

// Threads share out first the batches and then the spools, so no spool needs a lock.
std::vector<Batch> Scatter::add(std::vector<Batch> wave) {
  std::vector<std::vector<Batch>> pieces(wave.size());
  room_.ops().for_each(room_.context(), wave.size(),
                       [&](std::size_t i) { pieces[i] = split_(std::exchange(wave[i], {})); });
  room_.ops().for_each(room_.context(), wave.empty() ? 0 : parts(), [&](std::size_t part) {
    if (!has(part)) return;
    for (std::vector<Batch>& of_batch : pieces) {
      spools_[part]->append(std::exchange(of_batch[part], {}));
    }
  });
  std::vector<Batch> passed;
  for (std::vector<Batch>& of_batch : pieces) {
    for (Batch& piece : of_batch) {
      if (piece.rows > 0) passed.push_back(std::move(piece));
    }
  }
  return passed;
}

void Scatter::drain(Feed& feed) {
  while (!feed.ended()) add(feed.wave());
  for (const SpoolPtr& spool : spools_) {
    if (spool) spool->close();
  }
}

void Scatter::evict() {
  room_.ops().for_each(room_.context(), parts(), [&](std::size_t part) {
    if (has(part)) spools_[part]->evict();
  });
}

}  // namespace rabbet
