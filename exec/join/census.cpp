#include "exec/join/census.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/text.hpp"
#include "exec/join/validate.hpp"

namespace rabbet {

void Headcount::operator+=(const Headcount& other) {
  rows += other.rows;
  untested_pairs += other.untested_pairs;
  if (other.most_partners <= most_partners) return;
  most_partners = other.most_partners;
  heaviest_key = other.heaviest_key;
}

Census::Census(const Engine& engine, const JoinJob& job, Side build,
               std::shared_ptr<const KeyTable> table, Counting counting)
    : engine_(engine),
      job_(job),
      build_(build),
      probe_(other(build)),
      table_(std::move(table)),
      counting_(counting),
      conditions_(engine, job, build) {
  if (!conditions_.empty()) {
    tested_.emplace(engine, job, build, table_);
  } else if (keeps_unmatched(job.spec.kind, build)) {
    marks_ = engine.ops.filled_mask(engine.context, table_->mark_count());
  }
}

Headcount Census::count_pairs(const PairJoin::Probed& probed) const {
  constexpr std::uint64_t samples = 512;
  const std::uint64_t size = probed.matches->size();
  if (counting_ == Counting::sampled && size > 1024 * samples)
    return {conditions_.sample(*probed.batch, *probed.matches, samples) * (size / samples), size};
  std::atomic<std::uint64_t> rows = 0;
  for_each_part(engine_, *probed.matches, [&](std::uint64_t part, RowPairs candidates) {
    rows += tested_->pairs(probed, part, std::move(candidates)).size();
  });
  return {rows + tested_->unmatched(probed).size()};
}

void Census::add(const Batch& batch) {
  const Context& context = engine_.context;
  const Batch keys = batch.select(job_.spec.keys[probe_]);
  PairJoin::Probed probed;
  Headcount count;
  if (tested_) {
    probed = tested_->start(batch, 0, counting_ == Counting::exact);
    count = count_pairs(probed);
  } else {
    probed.matches = table_->probe(context, keys, keeps_unmatched(job_.spec.kind, probe_));
    count.rows = probed.matches->size();
    if (!marks_.empty()) table_->mark(context, keys, marks_, false);
  }
  const HeavyRow heaviest = probed.matches->heaviest();
  const std::lock_guard lock(mutex_);
  if (counting_ == Counting::sampled && heaviest.count > total_.most_partners) {
    const Schema schema = job_.tables[probe_].schema.select(job_.spec.keys[probe_]);
    count.most_partners = heaviest.count;
    count.heaviest_key = describe_key(engine_, {schema, {keys}}, heaviest.row) + ", is in " +
                         format_count(heaviest.count) + ' ' + std::string(to_string(build_)) +
                         " rows";
  }
  total_ += count;
}

std::uint64_t Census::leftovers() const {
  if (tested_) return tested_->leftovers().size;
  if (!keeps_unmatched(job_.spec.kind, build_)) return 0;
  const Mask matched = table_->marked_rows(engine_.context, marks_);
  return job_.tables[build_].rows() - engine_.ops.count(engine_.context, matched);
}

Headcount Census::finish() const {
  Headcount count = total_;
  count.rows += leftovers();
  return count;
}

void check_result_fits(const Engine& engine, double row_bytes,
                       FunctionRef<Headcount(Counting)> count) {
  constexpr std::uint64_t pairs_tested_in_seconds = std::uint64_t{1} << 32;
  const auto room = static_cast<double>(engine.context.results->available());
  const auto bytes = [&](const Headcount& of) { return static_cast<double>(of.rows) * row_bytes; };
  Headcount size = count(Counting::sampled);
  // Where each probe row has one partner, its columns are shared and take no room.
  if (bytes(size) <= room || size.most_partners <= 1) return;
  // An estimate alone refuses only what is far too large, and would take long to count.
  const bool hopeless = bytes(size) > 8 * room && size.untested_pairs > pairs_tested_in_seconds &&
                        size.rows > size.untested_pairs / 64;
  if (size.untested_pairs > 0 && !hopeless) size.rows = count(Counting::exact).rows;
  if (bytes(size) <= room) return;
  throw MemoryError(std::string("the join's result has ") + (hopeless ? "about " : "") +
                    format_count(size.rows) + " rows, which need about " +
                    format_bytes(static_cast<std::size_t>(std::min(bytes(size), 0x1p63))) +
                    ", but only " + format_bytes(static_cast<std::size_t>(room)) +
                    " are available; its heaviest key, " + size.heaviest_key +
                    "; `join_batches` can stream it");
}

}  // namespace rabbet
